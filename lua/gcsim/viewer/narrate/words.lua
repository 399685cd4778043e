--- The steps of a collector written in Lua: what it does to `mem`, and what gcsim does in return.
--- Each teller tells the event of core.mem_events that has its name.
local timelines = require "gcsim.viewer.timeline"

local words = {}

---@class gcsim.WordEvent: gcsim.MemEvent, gcsim.Event
---@field from string The function of the collector that was called last.

--- Those events are logged under this prefix, as some share their names with a built-in's.
words.PREFIX = "mem:"

--- JavaScript's numbers would round a large integer.
---@param timeline gcsim.Timeline
---@param address integer
---@param value integer
function words.set(timeline, address, value)
  timeline:set("word", address, value ~= 0 and tostring(value))
end

--- Says what was done to a word, and what the word is. A root has a name only while the collector
--- collects: at other times, one word may stand for several roots within a call.
---@param timeline gcsim.Timeline
---@param opening string A template for a value and an address.
---@param event gcsim.WordEvent
local function tell_access(timeline, opening, event)
  local address, state = event.address, timeline.state
  local id, offset = timeline:owner_of_word(address)
  local template, part = ", $.", "which is free"
  if address < 0 then
    local via = state.status.paused and event.from ~= "barrier" and state.root_word[address]
    part = via and "which is " .. via or "a root"
  elseif id and offset then
    local is_slot, is_drawn = offset <= state.slot_count[id], timeline.shapes[id]
    template = ", $ of @."
    part = offset == 0 and "the header"
      or is_slot and (is_drawn and timeline:point_at(id, offset) or "slot " .. offset)
      or "the data"
  elseif state.left_word[address] then
    template, part, id = ", $ of @.", "the old header", state.left_word[address]
  end
  timeline:say(opening .. template, tostring(event.value), tostring(address), part, id)
end

--- Like a gcsim.Teller.
---@alias gcsim.WordTeller fun(t: gcsim.Timeline, event: gcsim.WordEvent, n: gcsim.Narrator): any

---@type table<string, gcsim.WordTeller>
local tellers = {}

function tellers.read(timeline, event)
  timeline:point_at_range("read", event.address, 1)
  tell_access(timeline, "Reads $ from mem[$]", event)
end

function tellers.write(timeline, event)
  timeline:point_at_range("written", event.address, 1)
  words.set(timeline, event.address, event.value)
  tell_access(timeline, "Writes $ to mem[$]", event)
end

function tellers.size(timeline, event)
  local id = timeline:owner_of_word(event.address)
  timeline:point_at_range("read", event.address, 1)
  timeline:say("mem:size($) says that @ has $ [word|words].", event.address, id or 0, event.value)
end

function tellers.slots(timeline, event)
  local id = timeline:owner_of_word(event.address)
  timeline:point_at_range("read", event.address, 1)
  timeline:say("mem:slots($) says that @ has $ [slot|slots].", event.address, id or 0, event.value)
end

function tellers.root(timeline, event)
  local via = timeline.state.root_word[event.address] or "a root"
  timeline:point_at_range("read", event.address, 1)
  timeline:say("mem:roots() gives $, which is $ and holds @.", event.address, via, event.id)
end

function tellers.move(timeline, event)
  local from, to, values = event.address, event.value, {}
  for offset = 0, event.count - 1 do
    values[offset] = timeline.state.word[from + offset]
  end
  for offset = 0, event.count - 1 do
    timeline:set("word", to + offset, values[offset])
    timeline:set("left_word", to + offset, nil)
  end
  timeline:set("first_word", event.id, to)
  timeline:set("left_word", from, event.id)
  timeline:set("address", event.id, (to - 1) * timelines.WORD_BYTES)
  timeline:point_at_range("written", to, event.count)
  timeline:say("Moves @ from $ to $, with its $ [word|words].", event.id, from, to, event.count)
end

function tellers.free(timeline, event, narrator)
  local freed = {}
  for object in narrator:each(words.PREFIX .. "freed") do
    local id = object.id
    table.insert(freed, id)
    timeline:set("first_word", id, nil)
    if timeline.shapes[id] then -- or it was born in this call, and never drawn
      timeline:free(id)
    end
  end
  timeline:point_at_range("written", event.address, event.count)
  local template = freed[1] and "Frees $ [word|words] from $, and so @."
    or "Frees $ [word|words] from $."
  timeline:say(template, event.count, event.address, freed)
end

function tellers.alloc(timeline, event)
  timeline:say("gcsim calls alloc($).", event.count)
end

function tellers.collect(timeline)
  timeline:say("gcsim calls collect().")
end

function tellers.minor(timeline)
  timeline:say("gcsim calls minor().")
end

function tellers.barrier(timeline, event)
  local holder = timeline.state.first_word[event.id] or 0
  timeline:point_at_range("read", event.address, 1)
  timeline:say("gcsim calls write($, $, $) before it stores.", holder, event.address, event.value)
end

tellers["return"] = function(timeline, event, narrator)
  local following = narrator:peek()
  timeline:clear("left_word")
  if event.from ~= "alloc" then
    return true
  end
  timeline:say("alloc returns $.", event.value == 0 and "nil" or tostring(event.value))
  return following and following.type == words.PREFIX .. "place"
end

function tellers.place(timeline, event)
  local first, last = event.address, event.address + event.count - 1
  for address = first + 1, last do
    words.set(timeline, address, 0)
  end
  timeline:set("first_word", event.id, first)
  timeline:set("word_count", event.id, event.count)
  timeline:set("slot_count", event.id, event.value)
  timeline:point_at_range("written", first, event.count)
  timeline:say("The new @ takes the words from $ to $.", event.id, first, last)
end

function tellers.store(timeline, event)
  words.set(timeline, event.address, event.value)
  return true
end

---@type table<string, gcsim.Teller>
words.tellers = {}
for type, teller in pairs(tellers) do
  words.tellers[words.PREFIX .. type] = function(narrator, event)
    local step, access = narrator.timeline.step, event --[[@as gcsim.WordEvent]]
    step.place = access.line and access.file .. ":" .. access.line or step.place
    return teller(narrator.timeline, access, narrator)
  end
end

return words
