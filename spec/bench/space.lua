-- What heap_size costs: the same work with an address space and without one.
local bench = require "spec.bench.support"
local core = require "gcsim.core"
local disturbance = require "gcsim.run.disturbance"
local gcsim = require "gcsim"

local PLACES = {}
for _, allocator in ipairs(core.catalog().allocators) do
  table.insert(PLACES, { allocator.name, { allocator = allocator.name } })
end
for _, collector in ipairs(core.catalog().collectors) do
  if collector.moves then
    table.insert(PLACES, { collector.name, { collector = collector.name } })
  end
end

local function bundled(name, params)
  return function(options)
    return gcsim.run(name, options, params).samples[1].cpu_ns
  end
end

-- Every other block of two million dies. Then a million more are placed among those holes.
local function among_holes(options)
  local COUNT = 1000000
  local vm <close> = gcsim.new(options)
  local kept = vm:push_record(COUNT)
  math.randomseed(1)
  return (
    disturbance.time(function()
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
    end)
  )
end

local WORK = {
  {
    "binary-trees",
    bundled("binary-trees", { depth = 12 }),
    { policy = "grow", threshold = 1000 },
  },
  { "lru-cache", bundled("lru-cache"), { policy = "grow", threshold = 1000 } },
  { "fragments", bundled("fragments"), { policy = "grow", threshold = 1000 } },
  { "a million holes", among_holes, { policy = "manual" } },
  { "phases (churn)", bundled("phases"), { policy = "grow", threshold = 1000 } },
}

local rows = { { "placed by" } }
for _, work in ipairs(WORK) do
  table.insert(rows[1], work[1])
end
for _, place in ipairs(PLACES) do
  local row = { place[1] }
  for _, work in ipairs(WORK) do
    local function trial(heap_size)
      return function()
        local options = { heap_size = heap_size }
        for _, more in ipairs { place[2], work[3] } do
          for name, value in pairs(more) do
            options[name] = value
          end
        end
        return work[2](options)
      end
    end
    local without, with = table.unpack(bench.interleave { trial(nil), trial(1 << 40) })
    table.insert(row, bench.against(with / without, "<=", 2))
  end
  table.insert(rows, row)
end
bench.print(
  "A run with heap_size over the same run without. Both collect at the same moments.",
  rows
)
