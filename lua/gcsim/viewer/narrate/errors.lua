--- Shows an error on the picture as it stands, with the object that it is about.
local timelines = require "gcsim.viewer.timeline"

local errors = {}

--- A message names an object by its kind and id, and "int 9" reads as a value. So the name gives
--- way to the picture's own.
---@param timeline gcsim.Timeline
---@param opening string
---@param message string
---@param id? integer
local function quote(timeline, opening, message, id)
  local kind = id and timeline.shapes[id].kind
  local from, to = message:find(("%%f[%%w]%s %s%%f[%%W]"):format(kind, id))
  if id and from then
    local rest, label = message:sub(to + 1), (" (%s)"):format(timeline.state.label[id])
    rest = rest:sub(1, #label) == label and rest:sub(#label + 1) or rest
    timeline:say(opening .. " $the $ @$", message:sub(1, from - 1), kind, id, rest)
  else
    timeline:say(opening .. " $", message)
  end
end

---@param timeline gcsim.Timeline
---@param chain gcsim.Chain
local function tell_chain(timeline, chain)
  for index, slot in ipairs(chain.slots) do
    timeline:point_at(chain.ids[index], slot)
  end
  local root = timelines.root_phrase(chain.root)
  if chain.slots[1] then
    timeline:say("From $, the way to it is @.", root, { path = true, table.unpack(chain.ids) })
  else
    timeline:say("It is held by $.", root)
  end
end

---@param timeline gcsim.Timeline
---@param opening string
---@param failure gcsim.FailedCall
function errors.tell(timeline, opening, failure)
  local id = timeline.shapes[failure.id] and failure.id or nil
  local note, colour = timeline.state.note[id], timeline.state.colour[id]
  timeline.step.is_error = true
  timeline:set("status", "failed", true)
  quote(timeline, opening, failure.message .. (id and failure.chain and "." or ""), id)
  if id then
    timeline:set("note", id, "wrong")
    timeline:set("colour", id, colour or "freed")
  end
  if id and failure.chain then
    tell_chain(timeline, failure.chain)
  end
  local fault = failure.fault
  if fault then
    timeline.step.place = fault.line and fault.file .. ":" .. fault.line
    timeline:point_at_words("wrong", fault.address, 1)
  end
  timeline:end_step()
  timeline:set("status", "wanted", nil)
  timeline:set("status", "failed", nil)
  if id then
    timeline:set("note", id, note)
  end
end

return errors
