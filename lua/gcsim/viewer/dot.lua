--- vm:dot(): a heap, or the part around one object, as Graphviz source.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local regions = require "gcsim.viewer.regions"
local snapshots = require "gcsim.viewer.record.snapshot"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local MAX_PARTS = 100000
local DEFAULT_DEPTH = 2
local LONGEST_TEXT = 80

local HEAD = [[
digraph heap {
  node [shape=box, style=rounded, fontname=Helvetica, fontsize=11];
  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];]]

local ROOT = 'shape=invhouse, style=filled, color="#1f66c1", fillcolor="#d6e6fb"'
local FRAME =
  "  subgraph cluster%d { %s; labeljust=l; fontname=Helvetica; fontsize=11; color=gray60; %s }"
local GARBAGE = 'style="rounded,dashed", color="#c2352b", fontcolor=gray35'

-- Graphviz reads `\N` and its like, and HTML entities, even in a quoted string.
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["&"] = "&amp;" }

---@param lines string[]
---@return string attribute
local function label(lines)
  local escaped = {}
  for index, line in ipairs(lines) do
    escaped[index] = text.shorten(text.line(line), LONGEST_TEXT):gsub('["\\&]', ESCAPES)
  end
  return ('label="%s"'):format(table.concat(escaped, "\\n"))
end

---@param parts integer
---@param advice string
local function limit(parts, advice)
  if parts > MAX_PARTS then
    failure.usage("dot draws at most %d objects and pointers; %s", MAX_PARTS, advice)
  end
end

--- The objects to draw. Those in `edges` have their pointers drawn too.
---@alias gcsim.Drawing { objects: gcsim.Handle[], edges: table<gcsim.Handle, integer[]> }

--- The slots of an object that are not nil, or enough of them to be too many.
---@param vm gcsim.VM
---@param object gcsim.Handle
---@return integer[]
local function filled_slots(vm, object)
  local slots = {}
  for slot = 1, vm:slots(object) do
    slots[#slots + 1] = core.slot(vm, object, slot) and slot
    if #slots > MAX_PARTS then
      break
    end
  end
  return slots
end

--- Adds to `objects` all that they lead to within `depth` pointers.
---@param vm gcsim.VM
---@param objects gcsim.Handle[]
---@param depth number
---@param advice string For a drawing that is too large.
---@return gcsim.Drawing
local function spread(vm, objects, depth, advice)
  local edges, distance, pointers = {}, {}, 0
  for _, object in ipairs(objects) do
    distance[object] = 0
  end
  for _, object in ipairs(objects) do
    if distance[object] == depth then
      break
    end
    edges[object] = filled_slots(vm, object)
    for _, slot in ipairs(edges[object]) do
      local target = core.slot(vm, object, slot) --[[@as gcsim.Handle]]
      if not distance[target] then
        distance[target] = distance[object] + 1
        table.insert(objects, target)
      end
    end
    pointers = pointers + #edges[object]
    limit(#objects + pointers, advice)
  end
  return { objects = objects, edges = edges }
end

---@param vm gcsim.VM
---@return gcsim.Drawing
local function whole_heap(vm)
  local objects, advice = {}, "draw one neighbourhood with vm:dot(obj, depth)"
  limit(vm:count(), advice)
  for object in vm:objects() do
    table.insert(objects, object)
  end
  return spread(vm, objects, math.huge, advice)
end

--- A frame around the objects of each block or region, unless memory is all of a piece.
---@param vm gcsim.VM
---@param objects gcsim.Handle[]
---@param map gcsim.MemoryMap
---@return string[]
local function frames(vm, objects, map)
  local function part_of(object)
    return map:part_at(vm:address(object))
  end
  local lines = {}
  for index, part in ipairs(map:is_divided() and tables.partition(objects, part_of) or {}) do
    local names = tables.map(part, function(object)
      return ("o%d;"):format(vm:id(object))
    end)
    lines[index] = FRAME:format(index, label { part_of(part[1]) }, table.concat(names, " "))
  end
  return lines
end

---@param vm gcsim.VM
---@param object gcsim.Handle
---@param reachable boolean
---@param is_cut boolean Whether its pointers are left out.
---@param map gcsim.MemoryMap
---@return string
local function node(vm, object, reachable, is_cut, map)
  local kind, id = vm:kind(object), vm:id(object)
  local lines = { ("%s #%d"):format(kind, id) }
  if kind == "int" then
    lines[1] = ("%s = %d"):format(lines[1], vm:value(object))
  end
  lines[#lines + 1] = vm:label(object)
  local covered = map.kind == "space" and map:lines(core.block(vm, object)) or {}
  local is_old, age = core.age(vm, object)
  lines[#lines + 1] = covered[1] and regions.numbered("line", covered)
  lines[#lines + 1] = is_old and "old" or age > 0 and "age " .. age or nil
  lines[#lines + 1] = not reachable and "(garbage)" or nil
  lines[#lines + 1] = is_cut and filled_slots(vm, object)[1] and "…" or nil
  return ("  o%d [%s%s];"):format(id, label(lines), reachable and "" or ", " .. GARBAGE)
end

---@param vm gcsim.VM
---@param object gcsim.Handle
---@param slot integer
---@return string
local function edge(vm, object, slot)
  local kind, target = vm:kind(object), core.slot(vm, object, slot) --[[@as gcsim.Handle]]
  local style = (kind == "weak" or kind == "ephemeron") and ", style=dotted" or ""
  local name = label { " " .. snapshots.slot_name(vm, object, slot) }
  return ("  o%d -> o%d [%s%s];"):format(vm:id(object), vm:id(target), name, style)
end

---@param vm gcsim.VM
---@param drawing gcsim.Drawing
---@return string
local function source(vm, drawing)
  local lines, drawn, roots = { HEAD }, {}, 0
  local map = regions.map(vm)
  -- A marker may have reversed the slots that lead to live objects, so nothing is judged under one.
  local reachable = not core.is_marking(vm) and core.reachable(vm, drawing.objects)
  for index, object in ipairs(drawing.objects) do
    drawn[object] = true
    table.insert(
      lines,
      node(vm, object, not reachable or reachable[index], not drawing.edges[object], map)
    )
  end
  tables.append(lines, frames(vm, drawing.objects, map))
  for _, root in ipairs(core.roots(vm)) do
    if drawn[root.object] then
      roots = roots + 1
      limit(roots, "too many roots hold these objects")
      local name = math.type(root.via) and ("stack[%d]"):format(root.via) or tostring(root.via)
      table.insert(lines, ("  r%d [%s, %s];"):format(roots, label { name }, ROOT))
      table.insert(lines, ('  r%d -> o%d [color="#1f66c1"];'):format(roots, vm:id(root.object)))
    end
  end
  for _, object in ipairs(drawing.objects) do
    for _, slot in ipairs(drawing.edges[object] or {}) do
      table.insert(lines, edge(vm, object, slot))
    end
  end
  return table.concat(lines, "\n") .. "\n}\n"
end

---@param vm gcsim.VM
---@param centre? gcsim.Handle
---@param depth? number
---@return string
function core.methods.dot(vm, centre, depth)
  local dot = failure.blame_caller(function()
    failure.ask(core.methods.count, vm)
    if centre == nil and depth == nil then
      return source(vm, whole_heap(vm))
    end
    failure.ask(vm.kind, vm, centre)
    depth = depth == nil and DEFAULT_DEPTH or depth --[[@as number]]
    if not math.type(depth) or not (depth >= 0 and depth == math.floor(depth)) then
      failure.usage("depth must be an integer from 0, or math.huge, not %s", tostring(depth))
    end
    return source(vm, spread(vm, { centre }, depth, "give a smaller depth"))
  end)
  return dot
end
