-- compare.lua REPORTS TRACE GROWTH: holds a trace of MuJS to what a MuJS with no hooks reported of
-- each of its own collections, on the same program. .ci/steps/33-mujs.sh makes both files.
local gcsim = require "gcsim"

local reports, trace, growth = ...
local CLASSES = { objs = "C1", props = "C2", strs = "C3", envs = "C4", funs = "C5" }

local own = { collections = 0, allocated = {}, live = {} }
local first_count = 0
for line in io.lines(reports) do
  own.collections = own.collections + 1
  for freed, before, kind in line:gmatch("(%d+)/(%d+) (%a+)") do
    local class = CLASSES[kind]
    own.allocated[class] = (own.allocated[class] or 0) + before - (own.live[class] or 0)
    own.live[class] = before - freed
    first_count = first_count + (own.collections == 1 and before or 0)
  end
end

-- MuJS first collects as its first script starts, and then whenever the heap has grown by `growth`.
local vm <close> = gcsim.new { threshold = first_count, growth = tonumber(growth) }
vm:replay(trace)
vm:collect() -- as MuJS does at its end

local allocated, live = {}, {}
for line in io.lines(trace) do
  local id, class = line:match("^a T1 O(%d+) .* (C%d+)$")
  if id then
    allocated[class] = (allocated[class] or 0) + 1
    live[class] = (live[class] or 0) + (vm:find(tonumber(id)) and 1 or 0)
  end
end

for kind, class in pairs(CLASSES) do
  assert((allocated[class] or 0) == own.allocated[class], "the allocated " .. kind .. " differ")
  assert((live[class] or 0) == own.live[class], "the live " .. kind .. " differ")
end

-- MuJS does not count its arrays' elements, and in the trace an object dies a little late.
local collections = vm:stats().collections
print(("%d collections in MuJS, and %d from the trace"):format(own.collections, collections))
assert(math.abs(collections - own.collections) <= math.max(1, 0.1 * own.collections))
