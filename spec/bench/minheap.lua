-- How long the search for the smallest heap takes, for all collectors, on a trace.
local bench = require "spec.bench.support"
local experiments = require "gcsim.run.experiment"
local minheap = require "gcsim.run.minheap"
local units = require "gcsim.format.units"

local ALLOCATIONS, LIVE = 1000000, 10000

-- One root holds LIVE objects of mixed sizes. Each new one takes the place of one at random.
local function write_trace(path)
  local file <close> = assert(io.open(path, "w"))
  math.randomseed(1)
  file:write(("a T1 O1 S%d N%d\n+ T1 O1\n"):format(8 * LIVE, LIVE))
  for id = 2, ALLOCATIONS do
    local bytes, slot = 8 * math.random(2, 16), math.random(LIVE) - 1
    file:write(("a T1 O%d S%d N1\nw T1 P1 #%d O%d\n"):format(id, bytes, slot, id))
  end
end

local path = os.tmpname()
write_trace(path)
local experiment <close> = experiments.open(path)
local search, rows = experiment.search, { { "", "time", "runs" } }

local function add_row(name, work)
  local runs = search.runs
  local ns = bench.time(work)
  table.insert(rows, { name, units.time(ns), units.count(search.runs - runs) })
end

add_row("in all", function()
  add_row("recording the tape", function()
    assert(experiment.taping:tape())
  end)
  add_row("base", function()
    search:base {}
  end)
  for _, configuration in ipairs((minheap.plan(experiment, { collector = "all" }))) do
    add_row(configuration.options.collector, function()
      local found = minheap.find(experiment, configuration)
      assert(found.safe, found.error)
    end)
  end
end)
os.remove(path)
bench.print("gcsim minheap --collector all, on a trace of a million allocations.", rows)
