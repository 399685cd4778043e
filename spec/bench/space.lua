-- What heap_size costs: the same work with an address space and without one, in processor time.
local bench = require "spec.bench.support"
local core = require "gcsim.core"
local experiments = require "gcsim.run.experiment"
local tables = require "gcsim.tables"

local PLACES = {}
for _, allocator in ipairs(core.catalog().allocators) do
  table.insert(PLACES, { name = allocator.name, options = { allocator = allocator.name } })
end
for _, collector in ipairs(core.catalog().collectors) do
  if collector.name ~= "mark-sweep" then
    table.insert(PLACES, { name = collector.name, options = { collector = collector.name } })
  end
end
table.insert(PLACES, { name = "size-classes, with the map", options = {}, is_mapped = true })

-- Every other block of two million dies. Then a million more are placed among those holes.
local function among_holes(vm)
  local COUNT = 1000000
  local kept = vm:push_record(COUNT)
  for slot = 1, COUNT do
    vm:push_record(0, math.random(200))
    vm:push_record(0, math.random(200))
    vm:set(kept, slot, vm:pop(2))
  end
  vm:collect()
  for _ = 1, COUNT do
    vm:push_record(0, math.random(200))
    vm:pop()
  end
  vm:collect()
end

local GROWING = { policy = "grow", threshold = 1000 }
local WORK = {
  { name = "binary-trees", options = GROWING, params = { depth = 11 } },
  { name = "lru-cache", options = GROWING, params = { requests = 50000 } },
  { name = "fragments", options = GROWING },
  { name = "phases", options = GROWING },
  { name = "a million holes", options = { policy = "manual" }, program = among_holes },
}

local function ratio(experiment, options, tape)
  local function trial(heap_size)
    local configuration = experiment:configure(tables.merge(options, { heap_size = heap_size }))
    return function()
      local result = experiment:run(configuration, tape)
      assert(not result.error, result.error)
      return result.samples[1].cpu_ns
    end
  end
  local without, with = table.unpack(bench.interleave { trial(nil), trial(1 << 40) })
  return with / without
end

local function new_table()
  local rows = tables.map(PLACES, function(place)
    return { place.name }
  end)
  table.insert(rows, 1, { "" })
  return rows
end

local scripts, tapes = new_table(), new_table()
for _, work in ipairs(WORK) do
  local experiment <close> = experiments.open(work.program or work.name, { tape = true })
  experiment:set_params(work.params)
  local tape = assert(experiment.taping:tape())
  table.insert(scripts[1], work.name)
  table.insert(tapes[1], work.name)
  for index, place in ipairs(PLACES) do
    experiment.maps_space = place.is_mapped
    local options = tables.merge(work.options, place.options)
    -- The holes take seconds, and are a test of the allocators.
    local is_run = not work.program or options.allocator
    local target = not place.is_mapped and 2 or nil
    table.insert(
      scripts[index + 1],
      is_run and bench.against(ratio(experiment, options), "<=", target) or ""
    )
    table.insert(tapes[index + 1], is_run and bench.figure(ratio(experiment, options, tape)) or "")
  end
end
bench.print("A run with heap_size over the same run without. From the script:", scripts)
bench.print("From the tape:", tapes)
