-- Wrong markers. Each is a right one with a piece of its text replaced.
--
-- An entry is { right marker, old text, new text, ... }, with the `fault` that the check must find.
-- `needs` is the routine call that it must shrink to, for one that only a large graph shows.
local files = require "spec.support.files"

local CHILDREN = "for child in heap:children(obj) do"
local START = "return function(heap)"
local PUSH = "heap:mark(obj) and obj or nil"

-- stylua: ignore
local wrong = {
  ["skips the last slot"] = { "recursive", CHILDREN,
    "for i = 1, heap:slots(obj) - 1 do local child = heap:get(obj, i)",
    "if heap:mark", "if obj and heap:mark", fault = "lost" },
  ["sees only the first root"] = { "recursive", "visit(root)", "visit(root) break",
    fault = "lost" },
  ["stops at a nil slot"] = { "recursive", CHILDREN,
    "for i = 1, heap:slots(obj) do local child = heap:get(obj, i) if not child then break end",
    fault = "lost" },
  ["marks nil"] = { "recursive", CHILDREN,
    "for i = 1, heap:slots(obj) do local child = heap:get(obj, i)", fault = "error" },
  ["knows no records"] = { "recursive", "if heap:mark(obj)",
    "if heap:mark(obj) and heap:kind(obj) == 'pair'", fault = "lost" },
  ["leaves ints out"] = { "stack", PUSH, "heap:kind(obj) ~= 'int' and " .. PUSH, fault = "lost" },
  ["stops at a marked child"] = { "recursive", "visit(child)",
    "if heap:is_marked(child) then return end visit(child)", fault = "lost" },
  ["shares its loop variable"] = { "recursive", CHILDREN,
    "i = 0 while i < heap:slots(obj) do i = i + 1 local child = heap:get(obj, i)",
    "if heap:mark", "if obj and heap:mark", "visit(child)", "visit(child) i = math.max(i, 1) + 1",
    fault = "lost" },
  ["remembers the last collection"] = { "recursive", START, "local seen = {} " .. START,
    "if heap:mark(obj) then", "if not seen[obj] then seen[obj] = heap:mark(obj)", fault = "lost" },
  ["has an epoch of one byte"] = { "recursive", START,
    "local seen, epoch = {}, 0 " .. START .. " epoch = (epoch + 1) % 256",
    "if heap:mark(obj) then", "if (seen[obj] or 0) ~= epoch then seen[obj] = epoch heap:mark(obj)",
    fault = "lost", needs = "collect_often%(vm, 25%d%)" },
  ["marks everything"] = { "recursive", "heap:roots()", "heap:objects()", fault = "garbage" },
  ["marks after its children"] = { "recursive", "heap:mark(obj)", "not heap:is_marked(obj)",
    "end\n    end", "end heap:mark(obj) end", fault = "overflow" },
  ["never asks whether it has been there"] = { "stack", PUSH, "obj heap:mark(obj)",
    fault = "endless" },
  ["never pops"] = { "stack", "table.remove(stack)", "stack[#stack]", fault = "endless" },
  ["restores no slot"] = { "reversal", "heap:set(parent, slot, obj)", "", fault = "unrestored" },
  ["yields"] = { "recursive", "visit(child)", "coroutine.yield(child)", fault = "error" },
  ["stops at a depth"] = { "recursive", "visit(obj)", "visit(obj, depth)",
    "if heap:mark", "if depth <= 5000 and heap:mark", "visit(child)", "visit(child, depth + 1)",
    "visit(root)", "visit(root, 1)", fault = "lost", needs = "list%(vm, 5001" },
  ["recurses through pcall"] = { "recursive", "visit(child)", "assert(pcall(visit, child))",
    fault = "overflow", needs = "list%(vm, 2%d%d" },
  ["drops work when its stack is full"] = { "stack", PUSH,
    "heap:mark(obj) and #stack < 64 and obj or nil", fault = "lost", needs = "%(vm, 65%)" },
  ["drops work from a large stack"] = { "stack", PUSH,
    "heap:mark(obj) and #stack < 100000 and obj or nil", fault = "lost", needs = "%(vm, 110000%)" },
  ["drops work, and takes long to load"] = { "stack", START, "for _ = 1, 20000 do end " .. START,
    PUSH, "heap:mark(obj) and #stack < 299 and obj or nil", fault = "lost", needs = "%(vm, 300%)" },
  ["drops work, and takes long to start"] = { "stack", START, START .. " for _ = 1, 20000 do end",
    PUSH, "heap:mark(obj) and #stack < 299 and obj or nil", fault = "lost", needs = "%(vm, 300%)" },
  ["has room for a path of 16,384"] = { "recursive", "visit(obj)", "visit(obj, depth)",
    "if heap:mark", "if depth <= 16384 and heap:mark", "visit(child)", "visit(child, depth + 1)",
    "visit(root)", "visit(root, 1)", fault = "lost", needs = "list%(vm, 1%d%d%d%d%)" },
  ["recovers only once"] = { "recovering", "while overflowed do", "if overflowed then",
    fault = "lost", needs = "%(vm, %d%d?" },
  ["keeps a slot number in a byte"] = { "reversal", "] = slot", "] = (slot - 1) % 256 + 1",
    fault = "error", needs = "%(vm, 257%)" },
}

for name, entry in pairs(wrong) do
  entry.source = files.read(("spec/check/right/%s.lua"):format(entry[1]))
  for i = 2, #entry, 2 do
    local first, last = entry.source:find(entry[i], 1, true)
    assert(first, name .. ": no " .. entry[i])
    entry.source = entry.source:sub(1, first - 1) .. entry[i + 1] .. entry.source:sub(last + 1)
  end
end

return wrong
