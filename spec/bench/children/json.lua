-- A real program for the profiler: dkjson writes and reads a document, arg[1] times over.
-- With arg[2] it prints the peak memory of its process, which includes a profiler's.
local dkjson = require "dkjson"

local orders = {}
for id = 1, 2000 do
  local items = { { sku = "A" .. id % 97, count = id % 5 }, { sku = "B" .. id % 89, count = 1 } }
  orders[id] = { id = id, customer = "customer " .. id, total = id * 1.25, items = items }
end
for _ = 1, tonumber(arg[1]) do
  orders = dkjson.decode(dkjson.encode(orders))
end
assert(#orders == 2000)

if arg[2] then
  local status = io.open("/proc/self/status")
  print(status and 1024 * tonumber(status:read("a"):match("VmHWM:%s*(%d+)")) or 0)
end
