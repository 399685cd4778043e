--- Whether an option made any difference. If it did not, the times differ by noise alone.
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local effect = {}

local NO_CHANGE = 0.01

---@param a table
---@param b table
---@return any[] keys
local function differences(a, b)
  return tables.map(tables.keys(tables.merge(a, b)), function(key)
    return a[key] ~= b[key] and key or nil
  end)
end

--- The choices that change which code runs, and so the time, even where they change no counter.
---@param result gcsim.Result
---@return table
local function code_of(result)
  local options = result.options
  local collector = traits.collectors[options.collector] or { barriers = {} }
  local strategy = traits.strategies[options.strategy] or { options = {} }
  local is_sized, has_paused = traits.has_heap_size(options), result.stats.pauses ~= 0
  return {
    collector = result.collector_digest or options.collector,
    strategy = has_paused and (result.strategy_digest or options.strategy),
    threads = has_paused and tables.contains(strategy.options, "threads") and options.threads,
    verify = has_paused and options.verify,
    barrier = tables.contains(collector.barriers, options.barrier) and options.barrier
      or collector.barriers[1],
    allocator = is_sized and traits.uses_allocator(options) and options.allocator,
    is_sized = is_sized,
  }
end

---@param a table Stats.
---@param b table
---@return boolean
local function same_counters(a, b)
  for _, name in ipairs(differences(a, b)) do
    if not (name:find("_ns$") or name == "next_threshold" or name == "largest_hole") then
      return false
    end
  end
  return true
end

--- Thresholds below the live heap still move the first few collections, so allow for a little.
---@param a table Stats.
---@param b table
---@return boolean
local function nearly_same_counters(a, b)
  for _, name in ipairs { "marked", "freed", "peak_objects" } do
    if math.abs(a[name] - b[name]) > NO_CHANGE * math.max(a[name], b[name]) then
      return false
    end
  end
  return true
end

--- The options in which two results differ, if none of them had an effect.
---@param a gcsim.Result One that has no `error`.
---@param b gcsim.Result Likewise.
---@return string[]? names
function effect.idle_between(a, b)
  local names = differences(a.options or {}, b.options or {})
  if not names[1] or differences(code_of(a), code_of(b))[1] then
    return nil
  end
  local is_floor = #names == 1 and names[1] == "threshold" and a.options.policy == "grow"
  return (is_floor and nearly_same_counters or same_counters)(a.stats, b.stats) and names or nil
end

--- Whether an option that varies had no effect on any two results that differ only in it.
---@param list gcsim.Result[] Of runs that succeeded.
---@param name string
---@return gcsim.Result? example One of them, if so.
function effect.idle_throughout(list, name)
  local function other_options(result)
    return tables.fingerprint(tables.merge(result.options, { [name] = false }))
  end
  local example
  for _, alike in ipairs(tables.partition(list, other_options)) do
    for _, result in ipairs(alike) do
      if result.options[name] ~= alike[1].options[name] then
        if not effect.idle_between(alike[1], result) then
          return nil
        end
        example = result
      end
    end
  end
  return example
end

return effect
