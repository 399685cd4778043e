--- One choice of options, checked before anything runs. Beyond what `gcsim.new` takes, its strategy
--- or its collector may be the path of a Lua file, and its `heap_size` a multiple such as "2x".
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local marker = require "gcsim.run.guard.marker"
local scripts = require "gcsim.run.script"
local sizes = require "gcsim.run.sizes"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local configurations = {}

--- The order of options in grids, tables and files: the broadest choice first.
configurations.ORDER =
  { "collector", "strategy", "allocator", "barrier", "policy", "threshold", "heap_size" }

-- A scenario chose these for a heap of its own, so a heap that is sized to fit it ignores them.
configurations.TRIGGERS = { "threshold", "policy", "max_heap" }

-- These stand in for a multiple while the other options are checked. The first has room for any
-- nursery, and the second is small, as the heap of a collector in Lua takes real memory.
local ANY_HEAP_SIZE, ANY_LUA_HEAP_SIZE = 1 << 36, 1 << 16

-- Beyond this, a heap that was sized to fit counts as too small, although the run would end.
local MOST_MARKS_PER_ALLOCATION = 100

---@class gcsim.Configuration
---@field chosen table The caller's options.
---@field script? gcsim.Script The strategy's file.
---@field collector_script? gcsim.Script The collector's file.
---@field multiple? gcsim.Multiple What `heap_size` is of the base, if it was given so.
---@field fitted_size? integer The bytes of a heap that is sized to fit the scenario.
---@field base? integer Those of which it is a multiple.
---@field is_alone? boolean Whether it takes none of the scenario's options.
---@field options table Every option with its value, and a file by its path.
local Configuration = {}
Configuration.__index = Configuration

--- Whether a strategy or a collector is written in Lua.
---@param value any
---@return boolean
function configurations.is_lua(value)
  return type(value) == "function" or scripts.is_path(value)
end

--- Whether a collector and a strategy exist but cannot go together. An unknown name is no conflict:
--- it is a mistake, which `core.new` explains.
---@param options table
---@return boolean
local function conflicts(options)
  local collector, strategy = traits.collectors[options.collector], options.strategy
  if configurations.is_lua(options.collector) then
    return configurations.is_lua(strategy) or traits.strategies[strategy] ~= nil
  elseif not collector then
    return false
  elseif configurations.is_lua(strategy) then
    return not collector.scripted
  end
  return traits.strategies[strategy] ~= nil and not tables.contains(collector.strategies, strategy)
end

--- The caller's options over the scenario's. The scenario's strategy gives way to a collector that
--- the caller chose, so that one scenario runs under them all.
---@param defaults table
---@param chosen table
---@return table
local function override(defaults, chosen)
  local options = tables.merge(defaults, chosen)
  if chosen.collector and not chosen.strategy and conflicts(options) then
    options.strategy = nil
  end
  return options
end

---@param value any
---@return string
local function name_of(value)
  return type(value) == "function" and "a Lua function" or value
end

--- Says why the options' collector and strategy cannot go together, if they cannot.
---@param defaults table The scenario's options.
---@param chosen table The caller's options.
---@return string?
function configurations.conflict(defaults, chosen)
  local options = override(defaults, chosen)
  if conflicts(options) then
    local built_in = traits.collectors[options.collector]
    local usable = built_in and table.concat(built_in.strategies, ", ") or "its own marking"
    local collector, strategy = name_of(options.collector), name_of(options.strategy)
    return ("%s cannot use %s, only %s"):format(collector, strategy, usable)
  end
end

--- What to give `core.new`, with the files run afresh.
---@param defaults table The scenario's options.
---@param guard? gcsim.Guard For a strategy that is written in Lua.
---@return table
function Configuration:arguments(defaults, guard)
  local options = override(self.is_alone and {} or defaults, self.chosen)
  local strategy = options.strategy
  local function loader()
    return self.script and self.script:returned_function("strategy") or strategy
  end
  if self.script or type(strategy) == "function" then
    options.strategy = guard and marker.guarded(guard, loader) or loader()
  end
  if self.collector_script then
    options.collector = self.collector_script:returned_function("collector")
  end
  if self.multiple then
    options.heap_size = self.fitted_size
      or type(options.collector) == "function" and ANY_LUA_HEAP_SIZE
      or ANY_HEAP_SIZE
    for _, name in ipairs(configurations.TRIGGERS) do
      options[name] = self.chosen[name]
    end
  end
  return options
end

--- Whether its VM calls a marker, a collector or a policy in Lua.
---@return boolean
function Configuration:calls_lua()
  local options = self.options
  return not (traits.collectors[options.collector] and traits.strategies[options.strategy])
    or type(options.policy) == "function"
end

---@param arguments table From `Configuration:arguments`.
---@return gcsim.VM
function Configuration:open(arguments)
  local vm = core.new(arguments)
  if self.fitted_size then
    core.fail_when_thrashing(vm, MOST_MARKS_PER_ALLOCATION)
  end
  return vm
end

--- A copy of a configuration whose `heap_size` is a multiple, with a heap of so many bytes.
---@param bytes integer
---@param base? integer
---@return gcsim.Configuration
function Configuration:fitted(bytes, base)
  local options = tables.merge(self.options, { heap_size = bytes })
  local copy = tables.merge(self, { fitted_size = bytes, base = base, options = options })
  return setmetatable(copy, Configuration)
end

--- The paths of the files that it reads.
---@return string[]
function Configuration:files()
  local paths = { self.script and self.script.name }
  paths[#paths + 1] = self.collector_script and self.collector_script.name
  return paths
end

---@param options table
---@return table? complete
---@return string? problem
local function complete(options)
  local vm <close>, problem = failure.attempt(core.new, options)
  return vm and core.options(vm), problem
end

--- If the options are right for this one, what is wrong is the user's collector.
local function idle_collector()
  return { alloc = function() end }
end

---@param value any
---@return gcsim.Script?
local function script_of(value)
  return scripts.is_path(value) and scripts.read(value) or nil
end

---@param chosen table The caller's options.
---@param defaults? table The scenario's options.
---@param scenario_name? string Who is to blame for those.
---@return gcsim.Configuration
function configurations.new(chosen, defaults, scenario_name)
  defaults = defaults or {}
  local self = setmetatable({
    chosen = chosen,
    script = script_of(chosen.strategy),
    collector_script = script_of(chosen.collector),
    multiple = sizes.multiple(chosen.heap_size),
  }, Configuration)
  local arguments = self:arguments(defaults)
  local options, problem = complete(arguments)
  if
    not options
    and self.collector_script
    and complete(tables.merge(arguments, { collector = idle_collector }))
  then
    failure.input("%s", problem)
  elseif not options and problem == select(2, complete(defaults)) then
    failure.input("%s: %s", scenario_name, problem)
  elseif not options then
    failure.usage("%s", problem)
  end
  ---@cast options table
  self.options = tables.merge(options, {
    strategy = self.script and self.script.name or options.strategy or "lua",
    collector = self.collector_script and self.collector_script.name,
  })
  return self
end

--- A configuration for a run of gcsim's own, which the scenario's options do not reach.
---@param chosen table
---@return gcsim.Configuration
function configurations.alone(chosen)
  local self = configurations.new(chosen)
  self.is_alone = true
  return self
end

return configurations
