--- Watches runs: shows their progress, and says when collections thrash.
local console = require "gcsim.cli.console"
local core = require "gcsim.core"
local heading = require "gcsim.run.heading"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"

local watchers = {}

local REDRAW_NS = 50 * 1000 * 1000
local CYCLES_TO_JUDGE = 20
local MARKS_PER_ALLOCATION = 100 -- under the policy grow it is about 2

--- The cycles between two readings of the stats, apart from minor ones.
---@param before table
---@param after table
---@return integer
local function cycles(before, after)
  return (after.collections - after.minor_collections)
    - (before.collections - before.minor_collections)
end

--- Whether, between two readings of the stats, the VM did little but collect.
---@param before table
---@param after table
---@return boolean
local function thrashed(before, after)
  local allocated, count = after.allocated - before.allocated, cycles(before, after)
  return count >= CYCLES_TO_JUDGE
    and (allocated < 2 * count or after.marked - before.marked > MARKS_PER_ALLOCATION * allocated)
end

---@param record gcsim.Record A pause of a VM that thrashes.
---@param options table
---@return string? note Nil if the scenario or `stress` asked for the collections.
local function explain(record, options)
  local limit = options.heap_size and options.max_heap == math.huge and "heap_size" or "max_heap"
  local option = record.cause == "heap-full" and limit
    or record.cause == "threshold" and "threshold"
  if option then
    local live = (options.unit == "bytes" or option == "heap_size")
        and units.several(record.live_bytes, "byte")
      or units.several(record.live, "object")
    local note = "collections are thrashing: %s %s leaves no room beside %s that stay live. %s"
    local remedy = option == limit and ("Raise --%s."):format((limit:gsub("_", "-")))
      or options.policy == "grow" and "Raise --threshold or --growth."
      or "Raise --threshold or use --policy grow."
    return note:format(option, heading.value(options, option), live, remedy)
  end
end

---@param runs integer How many runs are planned.
---@param describe fun(configuration: gcsim.Configuration): string
---@return gcsim.Watcher
function watchers.new(runs, describe)
  local started, began_ns, drawn_ns, warned = 0, core.now_ns(), nil, false
  local title, first_stats

  ---@param detail string
  local function draw(detail)
    drawn_ns = core.now_ns()
    local seconds = (drawn_ns - began_ns) // 1000000000
    console.status(("%d s  %s%s"):format(seconds, title, detail))
  end

  ---@param vm gcsim.VM
  ---@param record gcsim.Record
  local function warn(vm, record)
    local note = not warned and explain(record, core.options(vm))
    if note then
      console.note("%s", note)
      warned = true
    end
  end

  local watcher = {}

  function watcher.start(vm, configuration)
    started, first_stats = started + 1, vm:stats()
    title = describe(configuration)
    if runs > 1 then
      title = ("run %d of %d: %s"):format(started, math.max(started, runs), title)
    end
    draw("")
    local judged = first_stats
    core.monitor(vm, function(record)
      local stats = vm:stats()
      if thrashed(judged, stats) then
        warn(vm, record)
      end
      if math.abs(cycles(judged, stats)) >= CYCLES_TO_JUDGE then
        judged = stats
      end
      if core.now_ns() - drawn_ns >= REDRAW_NS then
        local collections = units.several(stats.collections, "collection")
        draw((", %s, %s allocated"):format(collections, units.count(stats.allocated)))
      end
    end)
  end

  -- The monitor may never have seen a run that was short.
  function watcher.finish(vm)
    if not warned and thrashed(first_stats, vm:stats()) then
      local history = vm:history()
      warn(vm, history[(#history + 1) // 2])
    end
  end

  return watcher
end

--- Shows which size of heap a search is trying.
---@return gcsim.Watcher
function watchers.of_search()
  local began_ns, runs = core.now_ns(), 0
  local function start(_, configuration)
    local options, seconds = configuration.options, (core.now_ns() - began_ns) // 1000000000
    local allocator = traits.uses_allocator(options) and "allocator" or nil
    local who = heading.options(options, { "collector", allocator })
    runs = runs + 1
    console.status(
      ("%d s  run %d: %s, in %s"):format(seconds, runs, who, units.bytes(options.heap_size))
    )
  end
  return { start = start, finish = function() end }
end

return watchers
