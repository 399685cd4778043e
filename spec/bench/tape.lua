-- A replay from the tape, against the script and against bdwgc, in processor time. Each run is in a
-- new VM.
local bench = require "spec.bench.support"
local disturbance = require "gcsim.run.disturbance"
local experiments = require "gcsim.run.experiment"
local gcsim = require "gcsim"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local BOEHM = "build/bench/gcbench_boehm"

-- These keep a simulated address for each object, also without a heap_size.
local LEAST_GAINS = { immix = 1, ["sticky-immix"] = 1, scavenger = 1 }

-- The script of gcbench takes seconds, and the others a tenth of one.
local SCENARIOS = {
  { name = "gcbench", rounds = (bench.rounds + 2) // 3, has_peer = true },
  { name = "binary-trees", rounds = 3 * bench.rounds },
  { name = "lru-cache", rounds = 3 * bench.rounds },
}

local function run(experiment, collector, tape)
  local result = experiment:run(experiment:configure { collector = collector }, tape)
  assert(result.taped == (tape ~= nil), "the tape was not replayed")
  assert(not result.error, result.error)
  return result
end

local function trial(experiment, collector, tape)
  return function()
    return run(experiment, collector, tape).samples[1].cpu_ns
  end
end

local function against_boehm(experiment, tape)
  local program <close> = io.open(BOEHM)
  if not program then
    return print("\nbdwgc is left out: see " .. BOEHM .. ".log")
  end
  local allocated = run(experiment, "mark-sweep", tape).stats.allocated
  local function boehm()
    local ns, allocations = bench.numbers_from(BOEHM)
    assert(allocations == allocated, "bdwgc ran another program")
    return ns
  end
  local collectors = tables.map(gcsim.collectors(), function(name)
    return name ~= "refcount" and name or nil
  end)
  local trials = tables.map(collectors, function(collector)
    return trial(experiment, collector, tape)
  end)
  local times = bench.interleave({ boehm, table.unpack(trials) }, 3 * bench.rounds)
  local function row(name, ns, ratio)
    return { name, units.time(ns), bench.figure(allocated / ns * 1000), ratio }
  end
  local rows =
    { { "", "time", "allocations / µs", "times as fast" }, row("bdwgc, warmed", times[1], "") }
  for index, collector in ipairs(collectors) do
    local ratio = bench.against(times[1] / times[index + 1], ">=", LEAST_GAINS[collector] or 1.5)
    table.insert(rows, row(collector, times[index + 1], ratio))
  end
  bench.print(
    "GCBench from the tape. A pair is 8 bytes and exact here, and 16 and conservative in bdwgc.",
    rows
  )
end

local gains = tables.map(gcsim.collectors(), function(collector)
  return { collector }
end)
local heading, costs = { "" }, { { "" }, { "tape" }, { "recording, over one run of the script" } }

for _, scenario in ipairs(SCENARIOS) do
  local experiment <close> = experiments.open(scenario.name)
  local recording_ns = disturbance.time(function()
    assert(experiment.taping:tape(), experiment.taping.obstacle)
  end)
  local tape = experiment.taping:tape()
  if scenario.has_peer then
    against_boehm(experiment, tape)
  end
  table.insert(heading, scenario.name)
  table.insert(costs[1], scenario.name)
  table.insert(costs[2], units.bytes(tape:bytes()))
  for _, row in ipairs(gains) do
    local collector = row[1]
    local trials = { trial(experiment, collector), trial(experiment, collector, tape) }
    local script, taped = table.unpack(bench.interleave(trials, scenario.rounds))
    table.insert(row, bench.against(script / taped, ">=", collector == "refcount" and 2.5 or 5))
    if collector == "mark-sweep" then
      table.insert(costs[3], bench.figure(recording_ns / script))
    end
  end
end
bench.print("The script's time over the tape's:", { heading, table.unpack(gains) })
bench.print("What a tape costs:", costs)
