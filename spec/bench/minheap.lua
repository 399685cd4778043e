-- How soon a VM author has an answer, beside an independent model of the same heaps: a plain C
-- program on one thread. The model and its ten workloads are in ../shared/space.
--
-- LENGTH is the percentage of each workload to run, and WORKLOADS chooses some of them.
local bench = require "spec.bench.support"
local core = require "gcsim.core"
local dkjson = require "dkjson"
local experiments = require "gcsim.run.experiment"
local tables = require "gcsim.tables"
local tapes = require "gcsim.run.tape"
local units = require "gcsim.format.units"
local workloads = require "spec.bench.workloads"

local SOURCES = workloads.FOLDER
local REPLAYS = 3

local length =
  assert(math.tointeger(tonumber(os.getenv("LENGTH") or "") or 25), "LENGTH is a percentage")

-- The tracing collectors that the model has, as it names them.
local MODELS = {
  { "mark-sweep", "space=classes" },
  { "copying", "space=semi" },
  { "immix", "space=immix" },
  { "sticky-immix", "space=immix,sticky=1" },
  { "scavenger", "space=immix,nursery=%d" },
}

-- The lines of JSON that a command prints, and its time on the clock.
local function timed_lines(format, ...)
  local command = format:format(...)
  local ns, output = bench.time(function()
    local pipe = assert(io.popen(command))
    local text = pipe:read("a")
    assert(pipe:close(), command .. " failed")
    return text
  end)
  local lines = {}
  for line in output:gmatch("[^\n]+") do
    lines[#lines + 1] = assert(dkjson.decode(line))
  end
  return lines, ns
end

-- The least processor time of a few runs after a first, or nil if the heap is too small.
local function model_seconds(trace, run)
  local lines, least =
    timed_lines("build/bench/model %s %s", trace, run:rep(1 + REPLAYS)), math.huge
  for index = 2, #lines do
    least = math.min(least, lines[index].clock - lines[index - 1].clock)
  end
  return lines[1].ok == 1 and least or nil
end

local function replay_seconds(tape, options)
  local least = math.huge
  for index = 1, 1 + REPLAYS do
    local began = os.clock()
    local vm = core.new(options)
    tape:replay(vm)
    vm:close()
    least = index > 1 and math.min(least, os.clock() - began) or least
  end
  return least
end

-- Our replay's processor time over the model's, for each collector in a heap of three times the
-- base. Neither includes reading the trace. They take turns, since the machine's speed drifts.
local function replay_ratios(trace)
  local experiment <close> = experiments.open(trace)
  local tape <close> = assert(tapes.record(function(vm)
    vm:replay(trace) -- with no collection at the end, as the model makes none
  end))
  local ratios = {}
  for _, model in ipairs(MODELS) do
    local options = experiment:configure({ collector = model[1], heap_size = "3x" }).options
    local size, turns = options.heap_size, {}
    local run = model[2]:format(math.min(size // 8, 4 << 20)) .. (",base=1,heap=%d "):format(size)
    for turn = 1, bench.rounds + 2 do
      local theirs = model_seconds(trace, run)
      turns[turn] = theirs and replay_seconds(tape, options) / theirs
    end
    ratios[model[1]] = turns[1] and bench.median(turns)
  end
  return ratios
end

-- The times of whole commands, each of which reads the trace and finds the base for itself.
local function command_times(trace)
  local gcsim = os.getenv("LUA") .. " lua/bin/gcsim %s %s %s --format json"
  local _, search =
    timed_lines("build/bench/model %s space=classes,heap=min space=semi,heap=min", trace)
  local _, minheap = timed_lines(gcsim, "minheap", trace, "--collector mark-sweep,copying")
  local _, sweep =
    timed_lines(gcsim, "compare", trace, "--collector all --heap-size 1.25x,1.5x,2x,3x,6x")
  return search, minheap, sweep
end

if not workloads.are_present() then
  return print(("\nThe comparison with the model is skipped, as %s is missing."):format(SOURCES))
end
-- The model ends each line with puts("}"). This adds its processor time so far.
local WITH_CLOCK = [[
#include <stdio.h>
#include <time.h>
#define puts(end) printf(",\"clock\":%f}\n", (double)clock() / CLOCKS_PER_SEC)
#include "modern_model.c"]]
workloads.shell(
  "printf %%s '%s' | cc -O2 -I%s -x c - -o build/bench/model -lm",
  WITH_CLOCK,
  SOURCES
)

local names = tables.map(MODELS, function(model)
  return model[1]
end)
local replays, all_ratios = { { "", table.unpack(names) } }, {}
local answers = { { "", "the model's search", "minheap", "over it", "compare", "over it" } }
workloads.each(length, function(workload, trace)
  local ratios = replay_ratios(trace)
  table.insert(replays, { workload })
  for _, name in ipairs(names) do
    all_ratios[#all_ratios + 1] = ratios[name]
    table.insert(replays[#replays], ratios[name] and bench.against(ratios[name], "<=", 1) or "-")
  end
  local search, minheap, sweep = command_times(trace)
  table.insert(answers, {
    workload,
    units.time(search),
    units.time(minheap),
    bench.against(minheap / search, "<=", 2),
    units.time(sweep),
    bench.against(sweep / search, "<=", 5),
  })
end)

local of_replays = "One replay in a heap of 3x, over the model's, in processor time, at %d%% of "
  .. "each workload. A dash is a heap that was too small. The median is %s."
bench.print(of_replays:format(length, bench.against(bench.median(all_ratios), "<=", 0.7)), replays)
local of_answers = "gcsim minheap for mark-sweep and copying, and gcsim compare for all %d "
  .. "collectors in five sizes, over the model's bisection for those two. gcsim has %d cores."
bench.print(of_answers:format(#core.collectors(), (core.capacity())), answers)
