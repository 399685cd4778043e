--- The program's own steps. The core logs none, so they are told from how a snapshot differs from
--- the timeline, and what is said is what the call did, whatever it was asked to do.
local timelines = require "gcsim.viewer.timeline"

local changes = {}

local MOST_TOLD = 3 -- writes or roots; a trace's replay makes any number in one call

---@class gcsim.Write
---@field id integer
---@field slot integer
---@field old integer
---@field new integer

---@class gcsim.Changes
---@field born integer[]
---@field writes gcsim.Write[] To objects that were there before.
---@field popped integer[] From the top down.
---@field pushed integer[]
---@field dropped { name: string, id: integer }[]
---@field rooted { name: string, id: integer }[]

--- The roots of one set that another lacks.
---@param ids integer[]
---@param names string[]
---@param other_ids integer[]
---@param other_names string[]
---@return { name: string, id: integer }[]
local function roots_missing(ids, names, other_ids, other_names)
  local present, missing = {}, {}
  for position, id in ipairs(other_ids) do
    present[id .. " " .. other_names[position]] = true
  end
  for position, id in ipairs(ids) do
    if not present[id .. " " .. names[position]] then
      table.insert(missing, { name = names[position], id = id })
    end
  end
  return missing
end

---@param timeline gcsim.Timeline
---@param snapshot gcsim.Snapshot
---@param found gcsim.Changes
local function apply_roots(timeline, snapshot, found)
  local state, kept = timeline.state, 0
  while state.stack[kept + 1] and state.stack[kept + 1] == snapshot.stack[kept + 1] do
    kept = kept + 1
  end
  for position = #state.stack, kept + 1, -1 do
    table.insert(found.popped, state.stack[position])
  end
  table.move(snapshot.stack, kept + 1, #snapshot.stack, 1, found.pushed)
  found.dropped = roots_missing(state.root, state.root_name, snapshot.roots, snapshot.root_names)
  found.rooted = roots_missing(snapshot.roots, snapshot.root_names, state.root, state.root_name)
  timeline:assign("stack", snapshot.stack)
  timeline:assign("root", snapshot.roots)
  timeline:assign("root_name", snapshot.root_names)
end

--- Brings the timeline up to the snapshot. Only an event frees an object.
---@param timeline gcsim.Timeline
---@param snapshot gcsim.Snapshot
---@return gcsim.Changes
function changes.apply(timeline, snapshot)
  local found = { born = {}, writes = {}, popped = {}, pushed = {} }
  for _, seen in ipairs(snapshot.objects) do
    local id = seen.id
    if seen.shape then
      timeline.shapes[id] = seen.shape
      timeline:set("colour", id, "white")
      table.insert(found.born, id)
      table.insert(timeline.step.events, { type = "allocate", id = id })
    end
    timeline:set("address", id, seen.address)
    timeline:set("label", id, seen.label)
    for slot, old in ipairs(timeline:targets(id)) do
      local new = seen.targets[slot]
      if new ~= old then
        timeline:set("slot", timelines.slot_key(id, slot), new ~= 0 and new)
        local write = not seen.shape and { id = id, slot = slot, old = old, new = new }
        found.writes[#found.writes + 1] = write or nil
      end
    end
  end
  apply_roots(timeline, snapshot, found)
  return found
end

local BIRTHS = {
  pair = "@, a pair of @ and @",
  weak = "@, a weak reference to @",
  ephemeron = "@, an ephemeron with key @ and value @",
  int = "@, the int $",
  record = "@, a record of $ [slot|slots]",
}

---@param timeline gcsim.Timeline
---@param born integer[]
local function tell_births(timeline, born)
  if #born > MOST_TOLD then
    return timeline:say("Allocates $ objects, from @ to @.", #born, born[1], born[#born])
  end
  for index, id in ipairs(born) do
    local shape = timeline.shapes[id]
    local details = shape.kind == "int" and { shape.value }
      or shape.kind == "record" and { #shape.slots }
      or timeline:targets(id)
    local template = (index == 1 and "Allocates " or "then ") .. BIRTHS[shape.kind]
    timeline:say(template .. (index == #born and "." or ";"), id, table.unpack(details))
  end
end

---@param timeline gcsim.Timeline
---@param writes gcsim.Write[]
local function tell_writes(timeline, writes)
  if #writes > MOST_TOLD then
    return timeline:say("Writes $ slots.", #writes)
  end
  for _, write in ipairs(writes) do
    local slot = timeline:point_at(write.id, write.slot)
    if write.new == 0 then
      timeline:say("Clears $ of @, which held @.", slot, write.id, write.old)
    elseif write.old == 0 then
      timeline:say("Points $ of @ at @.", slot, write.id, write.new)
    else
      timeline:say("Points $ of @ at @, in place of @.", slot, write.id, write.new, write.old)
    end
  end
end

---@param timeline gcsim.Timeline
---@param found gcsim.Changes
local function tell_roots(timeline, found)
  if #found.dropped + #found.rooted > MOST_TOLD then
    return timeline:say("Removes $ [root|roots] and adds $.", #found.dropped, #found.rooted)
  end
  for _, root in ipairs(found.dropped) do
    if root.name == timelines.FINALIZER then
      timeline:set("finalizer", root.id, nil)
      timeline:say("The finalizer of @ has had its turn, and keeps it no longer.", root.id)
    elseif root.name ~= timelines.OPERAND then
      timeline:say("The root ‘$’ lets go of @.", root.name, root.id)
    end
  end
  for _, root in ipairs(found.rooted) do
    if root.name == timelines.OPERAND then
      timeline:say("The call holds @ as a root while it allocates.", root.id)
    else
      timeline:say("The root ‘$’ now holds @.", root.name, root.id)
    end
  end
end

---@param timeline gcsim.Timeline
---@param found gcsim.Changes
function changes.tell(timeline, found)
  if found.born[1] then
    tell_births(timeline, found.born)
  end
  tell_writes(timeline, found.writes)
  tell_roots(timeline, found)
  if found.popped[1] and found.pushed[1] then
    timeline:say("Pops @ off the VM’s stack, and pushes @.", found.popped, found.pushed)
  elseif found.popped[1] then
    timeline:say("Pops @ off the VM’s stack.", found.popped)
  elseif #found.pushed == 1 and found.pushed[1] == found.born[#found.born] then
    timeline:say("It goes on the VM’s stack.")
  elseif found.pushed[1] then
    timeline:say("Pushes @ on the VM’s stack.", found.pushed)
  end
end

return changes
