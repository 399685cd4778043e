--- What the core's catalog says about a choice of options.
local core = require "gcsim.core"
local tables = require "gcsim.tables"

local traits = {}

---@param entries gcsim.CatalogEntry[]
---@return table
local function by_name(entries)
  local named = {}
  for _, entry in ipairs(entries) do
    named[entry.name] = entry
  end
  return named
end

local catalog = core.catalog()

-- The built-in ones. A function or a file has no entry.
traits.collectors = by_name(catalog.collectors) ---@type table<any, gcsim.CollectorEntry?>
traits.strategies = by_name(catalog.strategies) ---@type table<any, gcsim.StrategyEntry?>

---@param options table
---@return boolean
function traits.has_heap_size(options)
  return (options.heap_size or math.huge) ~= math.huge
end

--- Whether gcsim itself places simulated blocks for these runs, which no real program pays for.
--- A collector in Lua places its own, and that is part of its cost.
---@param runs { options: table }[]
---@return boolean
function traits.are_placed(runs)
  local is_sized = false
  for _, run in ipairs(runs) do
    if not traits.collectors[run.options.collector] then
      return false
    end
    is_sized = is_sized or traits.has_heap_size(run.options)
  end
  return is_sized
end

--- Whether a full collection leaves no holes, so that what fits one heap fits every larger one.
---@param options table
---@return boolean
function traits.compacts(options)
  local collector = traits.collectors[options.collector]
  return collector ~= nil and collector.compacts
end

--- Whether the collector counts references, and so works between its pauses.
---@param options table
---@return boolean
function traits.counts(options)
  local collector = traits.collectors[options.collector]
  return collector ~= nil and collector.counts
end

--- Whether the option `allocator` places the collector's objects.
---@param options table
---@return boolean
function traits.uses_allocator(options)
  local collector = traits.collectors[options.collector]
  return collector ~= nil
    and (
      tables.contains(collector.options, "allocator")
      or tables.contains(collector.options, "old_space") and options.old_space == "mark-sweep"
    )
end

return traits
