--- The heap and the roots as plain tables, read without disturbing a collector.
local core = require "gcsim.core"
local timelines = require "gcsim.viewer.timeline"

local snapshots = {}

local read = core.methods -- a watched VM's own methods would record these calls

local SLOT_NAMES = { pair = { "left", "right" }, weak = { "weak" }, ephemeron = { "key", "value" } }

---@class gcsim.Snapshot
---@field objects gcsim.Seen[] In order of id.
---@field stack integer[] From the bottom.
---@field roots integer[] The others.
---@field root_names string[]

---@class gcsim.Seen
---@field id integer
---@field address integer
---@field label? string
---@field targets integer[]
---@field shape? gcsim.Shape Only when it is new.

--- What pictures call a slot. A record's go by number, unless its heap was loaded or captured.
---@param vm gcsim.VM
---@param object gcsim.Handle
---@param slot integer
---@return string
function snapshots.slot_name(vm, object, slot)
  local _, name = core.slot(vm, object, slot)
  return tostring(name or (SLOT_NAMES[read.kind(vm, object)] or {})[slot] or slot)
end

---@param vm gcsim.VM
---@param object gcsim.Handle
---@return gcsim.Shape
local function shape_of(vm, object)
  local kind, names = read.kind(vm, object), {}
  for slot = 1, read.slots(vm, object) do
    names[slot] = snapshots.slot_name(vm, object, slot)
  end
  local _, block = core.block(vm, object)
  return {
    kind = kind,
    value = kind == "int" and tostring(read.value(vm, object)) or nil, -- too wide for JavaScript
    slots = names,
    bytes = block > 0 and block or core.cells(vm, object) * timelines.WORD_BYTES,
  }
end

---@param vm gcsim.VM
---@param object? gcsim.Handle
---@return integer
local function id_of(vm, object)
  return object and read.id(vm, object) or 0
end

---@param vm gcsim.VM
---@return integer[] ids From the bottom.
function snapshots.stack(vm)
  local ids = {}
  for depth = read.height(vm), 1, -1 do
    table.insert(ids, id_of(vm, read.peek(vm, depth)))
  end
  return ids
end

---@param vm gcsim.VM
---@param objects gcsim.Handle[] Those to read.
---@param shapes table<integer, gcsim.Shape> Of the objects that were seen before.
---@return gcsim.Snapshot
function snapshots.take(vm, objects, shapes)
  local snapshot = { objects = {}, stack = snapshots.stack(vm), roots = {}, root_names = {} }
  for _, object in ipairs(objects) do
    local id, targets = read.id(vm, object), {}
    for slot = 1, read.slots(vm, object) do
      targets[slot] = id_of(vm, (core.slot(vm, object, slot)))
    end
    table.insert(snapshot.objects, {
      id = id,
      address = read.address(vm, object),
      label = read.label(vm, object),
      targets = targets,
      shape = not shapes[id] and shape_of(vm, object) or nil,
    })
  end
  for _, root in ipairs(core.roots(vm)) do
    if type(root.via) == "string" then
      table.insert(snapshot.roots, id_of(vm, root.object))
      table.insert(snapshot.root_names, root.via)
    end
  end
  return snapshot
end

return snapshots
