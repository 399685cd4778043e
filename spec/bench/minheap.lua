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

-- Our replay's processor time over the model's, for each collector in a heap of three times the
-- base. Neither includes reading the trace, and each is the least of a few.
local function replay_ratios(trace)
  local experiment <close> = experiments.open(trace)
  local tape <close> = assert(tapes.record(function(vm)
    vm:replay(trace) -- with no collection at the end, as the model makes none
  end))
  local ratios = {}
  for _, model in ipairs(MODELS) do
    if tables.contains(core.collectors(), model[1]) then
      local configuration = experiment:configure { collector = model[1], heap_size = "3x" }
      local size = configuration.options.heap_size
      local run = model[2]:format(math.min(size // 8, 4 << 20)) .. (",base=1,heap=%d "):format(size)
      local lines = timed_lines("build/bench/model %s %s", trace, run:rep(1 + REPLAYS))
      local ours, theirs = math.huge, math.huge
      for repetition = 1, lines[1].ok == 1 and REPLAYS or 0 do
        local began = os.clock()
        local vm = core.new(configuration.options)
        tape:replay(vm)
        vm:close()
        ours = math.min(ours, os.clock() - began)
        theirs = math.min(theirs, lines[repetition + 1].clock - lines[repetition].clock)
      end
      ratios[model[1]] = ours < math.huge and ours / theirs or nil
    end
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
