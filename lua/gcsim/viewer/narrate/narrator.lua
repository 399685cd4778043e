--- The events of one pause, or of one stretch between pauses, and how far they have been told.
local narrators = {}

--- Tells an event, and any that it takes with it. True lets the next event share its step.
---@alias gcsim.Teller fun(narrator: gcsim.Narrator, event: gcsim.Event): boolean?

---@class gcsim.Narrator
---@field timeline gcsim.Timeline
---@field traits? gcsim.CollectorEntry Nil for a collector written in Lua.
---@field space? gcsim.Space As the pause found it.
---@field memory gcsim.MemoryMap
---@field events gcsim.Event[]
---@field at integer The last event that was taken.
---@field last_marked? integer
---@field counts table<integer, integer> New reference counts that no sentence has given yet.
---@field parents table<integer, integer> The object in which each marked one was found.
---@field unread table<integer, table<integer, true>> The slots that a Lua strategy has yet to read.
local Narrator = {}
Narrator.__index = Narrator

---@param timeline gcsim.Timeline
---@param traits? gcsim.CollectorEntry
---@param events gcsim.Event[]
---@return gcsim.Narrator
function narrators.new(timeline, traits, events)
  local narrator = { timeline = timeline, traits = traits, events = events, at = 0 }
  narrator.counts, narrator.parents, narrator.unread = {}, {}, {}
  return setmetatable(narrator, Narrator)
end

---@return gcsim.Event?
function Narrator:peek()
  return self.events[self.at + 1]
end

--- Takes the next event into the step, if it is of this type and about this object, where given.
---@param type? string
---@param id? integer
---@return gcsim.Event?
function Narrator:take(type, id)
  local event = self:peek()
  if event and event.type == (type or event.type) and event.id == (id or event.id) then
    self.at = self.at + 1
    table.insert(self.timeline.step.events, event)
    return event
  end
end

--- Iterates over the next events, and takes them, while they are of this type.
---@param type string
---@return fun(): gcsim.Event?
function Narrator:each(type)
  return function()
    return self:take(type)
  end
end

--- Tells the events that are left.
---@param tellers table<string, gcsim.Teller> By the type of event.
function Narrator:tell(tellers)
  while self:peek() do
    local event = self:take() --[[@as gcsim.Event]]
    if not tellers[event.type](self, event) then
      self.timeline:end_step()
    end
  end
end

return narrators
