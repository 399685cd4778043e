--- Shows an error on the picture as it stands, with the object that it is about.
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"

local errors = {}

local ARROW = " -> " -- between the links of a chain in a message

--- A message names an object as `vm:describe` does, and "int 9" reads as a value. So each such name
--- gives way to the picture's own.
---@param timeline gcsim.Timeline
---@param opening string
---@param message string
local function quote(timeline, opening, message)
  local arguments, rest = {}, 1
  for from, kind, number, to in message:gmatch("()%f[%w](%a+) (%d+)%f[%W]()") do
    local id = tonumber(number)
    if from >= rest and timeline.shapes[id] and timeline.shapes[id].kind == kind then
      local label = (" (%s)"):format(timeline.state.label[id])
      tables.append(arguments, { message:sub(rest, from - 1) .. kind, id })
      rest = message:sub(to, to + #label - 1) == label and to + #label or to
    end
  end
  local template = opening .. " " .. ("$ @"):rep(#arguments // 2) .. "$"
  table.insert(arguments, message:sub(rest))
  timeline:say(template, table.unpack(arguments))
end

---@param timeline gcsim.Timeline
---@param chain gcsim.Chain
local function tell_chain(timeline, chain)
  local root = timelines.root_phrase(chain.root)
  if chain.slots[1] then
    timeline:say("From $, the way to it is @.", root, { path = true, table.unpack(chain.ids) })
  else
    timeline:say("It is held by $.", root)
  end
end

--- Sets `faulty` for the slots or the root that an error is about, if it is about any.
---@param timeline gcsim.Timeline
---@param failure gcsim.FailedCall
local function blame_slots(timeline, failure)
  local kind, chain, fault = failure.kind, failure.chain, failure.fault
  local holder, slot
  if kind == "unrestored" then
    for _, key in ipairs(timelines.keys(timeline.state.reversed)) do
      timeline:set("faulty", key, true)
    end
    return
  elseif kind == "lost" and chain then -- the last link leads from a survivor to the lost object
    holder, slot = chain.ids[#chain.slots], chain.slots[#chain.slots]
  elseif (kind == "stale" or kind == "corrupt") and fault then
    holder, slot = timeline:owner_of_word(fault.address)
  else
    return
  end
  if not holder then
    timeline:set("faulty", "root", failure.id)
  elseif slot and timeline.shapes[holder] and timeline.shapes[holder].slots[slot] then
    timeline:set("faulty", timelines.slot_key(holder, slot), true)
  end
end

---@param timeline gcsim.Timeline
---@param opening string
---@param failure gcsim.FailedCall
function errors.tell(timeline, opening, failure)
  local id = timeline.shapes[failure.id] and failure.id or nil
  local note, colour = timeline.state.note[id], timeline.state.colour[id]
  local step, fault = timeline.step, failure.fault
  step.is_error, step.raised_at = true, failure.message:match("^([^\n]-:%d+): ")
  timeline:set("status", "failed", true)
  blame_slots(timeline, failure)

  -- The way from a root would only distract from a slot that holds the wrong thing.
  local is_way_shown = failure.kind == "lost" or not next(timeline.state.faulty)
  local chain = id and is_way_shown and failure.chain or nil
  if chain and not failure.message:find(ARROW, 1, true) then
    quote(timeline, opening, failure.message .. ".")
    tell_chain(timeline, chain)
  else
    quote(timeline, opening, failure.message)
  end
  for index, slot in ipairs(chain and chain.slots or {}) do
    timeline:point_at(failure.chain.ids[index], slot)
  end
  if id then
    timeline:set("note", id, "wrong")
    timeline:set("colour", id, colour or "freed")
  end
  if fault then
    step.place = fault.line and fault.file .. ":" .. fault.line
    timeline:point_at_range("wrong", fault.address, 1)
  end
  timeline:end_step()

  timeline:clear("faulty")
  timeline:set("status", "wanted", nil)
  timeline:set("status", "failed", nil)
  if id then
    timeline:set("note", id, note)
  end
end

return errors
