-- The longest slice of `incremental`, on heaps ten times apart. Every round runs the same slices,
-- so each is taken at its shortest: an interruption is in one round, and a long slice in all.
local bench = require "spec.bench.support"
local gcsim = require "gcsim"
local units = require "gcsim.format.units"

local SMALL, LARGE = 110000, 1100000
local MOST_GROWTH = 3

local function record_of(method)
  return function(vm, n)
    local record = vm:push_record(n)
    for i = 1, n do
      vm[method](vm, i, method == "push_ephemeron" and i or nil)
      vm:set(record, i, vm:pop())
    end
  end
end

local function tree_with_handles(vm, n)
  vm:build("tree", n)
  for _ in vm:objects() do
  end
end

local function do_nothing() end

local HEAPS = {
  { "pairs", tree_with_handles },
  { "weak references", record_of("push_weak") },
  { "ephemerons", record_of("push_ephemeron") },
  {
    "dead handles",
    function(vm, n)
      tree_with_handles(vm, n)
      vm:pop()
      tree_with_handles(vm, n // 20)
    end,
  },
  {
    "finalizers",
    function(vm, n)
      for i = 1, n do
        vm:set_finalizer(vm:push_int(i), do_nothing)
        vm:pop()
      end
    end,
  },
}

local function time_two_cycles(fill, n, shortest)
  local vm <close> = gcsim.new { collector = "incremental", policy = "manual" }
  fill(vm, n)
  for _ = 1, 2 do
    repeat
      local record, finished = vm:step()
      shortest[record.index] = math.min(shortest[record.index] or math.huge, record.pause_ns)
    until finished
  end
end

local function slices(fill, n)
  local times = {}
  for _ = 1, bench.rounds do
    time_two_cycles(fill, n, times)
  end
  table.sort(times)
  return bench.median(times), times[#times]
end

local rows = {
  { "", "median", "longest of " .. units.count(SMALL), "of " .. units.count(LARGE), "growth" },
}
for _, heap in ipairs(HEAPS) do
  local _, small = slices(heap[2], SMALL)
  local median, large = slices(heap[2], LARGE)
  local growth = bench.against(large / small, "<=", MOST_GROWTH)
  rows[#rows + 1] = { heap[1], units.time(median), units.time(small), units.time(large), growth }
end
bench.print("The slices of incremental, with step = 1000:", rows)
