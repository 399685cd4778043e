-- Every collector, strategy and barrier that go together, from the catalog.
local core = require "gcsim.core"
local tables = require "gcsim.tables"
local union = require "spec.support.union"

local configurations = {}

local Configuration = {}
Configuration.__index = Configuration

-- A VM of this configuration, with more options.
function Configuration:new_vm(options)
  local own = { collector = self.collector, strategy = self.strategy, barrier = self.barrier }
  return core.new(union(union(own, self.sizes), options))
end

local function add(list, traits, strategy, barrier)
  local configuration =
    { collector = traits.name, strategy = strategy, barrier = barrier, traits = traits }
  configuration.name = table.concat({ traits.name, strategy, barrier }, " ")
  -- The collectors that share Immix mark as the others do, so the quick specs try one strategy.
  if tables.contains(traits.options, "defrag") and strategy ~= traits.strategies[1] then
    configuration.name = configuration.name .. " #long"
  end
  list[#list + 1] = setmetatable(configuration, Configuration)
end

-- "none" is wrong on purpose. Where that leaves no choice, the one entry is false.
local function sound_barriers(traits)
  local sound = {}
  for _, barrier in ipairs(traits.barriers) do
    sound[#sound + 1] = barrier ~= "none" and barrier or nil
  end
  return #sound > 1 and sound or { false }
end

-- So large that no spec runs out of it, with Immix blocks so small that many are used.
local SIZES = { heap_size = 1 << 36, block_size = 1024, line_size = 64, threshold = 1000 }

-- The same, in a simulated address space.
function Configuration:with_heap_size()
  return setmetatable(
    union(self, { sizes = SIZES, name = self.name .. " with heap_size" }),
    Configuration
  )
end

configurations.all = {}
-- Each collector and barrier once, with the collector's default strategy.
configurations.collectors = {}
-- Each collector's entry in the catalog, by its name.
configurations.traits = {}

for _, traits in ipairs(core.catalog().collectors) do
  configurations.traits[traits.name] = traits
  for _, barrier in ipairs(sound_barriers(traits)) do
    add(configurations.collectors, traits, traits.strategies[1], barrier or nil)
    for _, strategy in ipairs(traits.strategies) do
      add(configurations.all, traits, strategy, barrier or nil)
    end
  end
end

-- For the conformance suite: all, and each collector and barrier again with a heap_size.
configurations.conforming = table.move(configurations.all, 1, #configurations.all, 1, {})
for _, configuration in ipairs(configurations.collectors) do
  table.insert(configurations.conforming, configuration:with_heap_size())
end

return configurations
