-- Full collections by gcsim, with every option at its default.
--
--   default SHAPE N   of that graph of pairs
--   default FILE      of a heap snapshot
local bench = require "spec.bench.support"
local gcsim = require "gcsim"

local WARM_UPS = 2

local vm <close> = gcsim.new()
local live = arg[2] and math.tointeger(tonumber(arg[2]))
if live then
  vm:build(arg[1], live)
else
  vm:load(arg[1])
  live = vm:collect().live
end

for _ = 1, WARM_UPS do
  vm:collect()
end
local times = {}
for i = 1, 5 do
  times[i] = bench.time_collect(vm, live)
end
print(bench.median(times), bench.memory("VmHWM"), live)
