-- contents.lua FILE: prints on one line what a scenario, a saved heap or a trace holds. It must run
-- under every release, and print nothing that depends on a default or on a collector.
local gcsim = require "gcsim"

local path = arg[1]
local vm <close> = gcsim.new { policy = "manual", collector = "mark-sweep" }

local SMALL = { depth = 6, garbage = 500, n = 500, requests = 500, steps = 4, allocations = 200 }

local function play(scenario)
  local params = {}
  for name, default in pairs(scenario.params or {}) do
    params[name] = SMALL[name] or default
  end
  math.randomseed(1)
  scenario.run(vm, params)
end

-- A sum over the objects, so that their order does not count.
local function digest_of_graph()
  local sum = 0
  for object in vm:objects() do
    local words = { vm:kind(object), vm:label(object) or "" }
    for slot = 1, vm:slots(object) do
      local child = vm:get(object, slot)
      words[#words + 1] = child and (vm:label(child) or vm:kind(child)) or "nil"
    end
    local hash = 0
    for character in table.concat(words, "\n"):gmatch(".") do
      hash = (hash * 257 + character:byte()) % 1000000007
    end
    sum = sum + hash
  end
  return sum
end

if path:find("%.lua$") then
  play(dofile(path))
elseif path:find("%.trace$") then
  vm:replay(path)
else
  vm:load(path)
end
local stats = vm:stats()
local held = ("%d objects, %d bytes at the end"):format(stats.allocated, stats.bytes)
local graph = path:find("%.lua$") and "" or ", graph " .. digest_of_graph()
print(("%s: %s%s, %d reachable"):format(path, held, graph, vm:collect().live))
