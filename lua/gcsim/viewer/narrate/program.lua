--- Tells what happens between pauses: the program's changes, and the barriers and counts that
--- answer them.
local changes = require "gcsim.viewer.narrate.changes"
local freeing = require "gcsim.viewer.narrate.freeing"
local lines = require "gcsim.viewer.narrate.lines"
local marking = require "gcsim.viewer.narrate.marking"
local tables = require "gcsim.tables"
local words = require "gcsim.viewer.narrate.words"

local program = {}

local tellers = tables.merge(marking, freeing.tellers, lines.tellers, words.tellers)

--- With no barrier, points out the write that one would have caught.
---@param timeline gcsim.Timeline
---@param writes gcsim.Write[]
local function tell_unguarded(timeline, writes)
  local colour, old = timeline.state.colour, timeline.state.old
  local is_marking = timeline.state.status.phase == "marking"
  for _, write in ipairs(writes) do
    if old[write.id] and write.new ~= 0 and not old[write.new] then
      return timeline:say("The old now points at the young, and no barrier remembers it.")
    elseif is_marking and colour[write.id] == "black" and colour[write.new] == "white" then
      return timeline:say("Black now points at white, and no barrier notices.")
    end
  end
end

--- Sorts the events by when they are told. Objects are freed, and weak slots cleared, before a call
--- makes its own change, and barriers come after it. A count of 0 may free an object that was born
--- in the same call, which no snapshot has seen.
---@param narrator gcsim.Narrator
---@param snapshot gcsim.Snapshot
---@return { before: gcsim.Event[], after: gcsim.Event[], black: integer[], unseen: integer }
local function sort_events(narrator, snapshot)
  local shapes, is_new, is_black = narrator.timeline.shapes, {}, {}
  local sorted = { before = {}, after = {}, black = {}, unseen = 0 }
  for _, seen in ipairs(snapshot.objects) do
    is_new[seen.id] = seen.shape
  end
  for _, event in ipairs(narrator.events) do
    local id, type = event.id, event.type
    if lines.tellers[type] or words.tellers[type] or type == words.PREFIX .. "freed" then
      table.insert(sorted.before, event)
    elseif not shapes[id] and (type == "clear" or not is_new[id]) then
      sorted.unseen = sorted.unseen + (type == "free" and 1 or 0)
    elseif event.reason == "new" then
      is_black[id] = true
      table.insert(sorted.black, id)
    elseif freeing.tellers[type] then
      table.insert(sorted.before, event)
    elseif not (type == "scanned" and is_black[id]) then
      table.insert(sorted.after, event)
    end
  end
  return sorted
end

---@param narrator gcsim.Narrator
---@param snapshot gcsim.Snapshot
---@param remark? any[] A template and its arguments, for a call that a snapshot does not show.
---@param is_unguarded boolean Whether the write barrier is turned off.
---@return integer own The number of steps before the one that shows the program's change.
function program.tell(narrator, snapshot, remark, is_unguarded)
  local timeline, sorted = narrator.timeline, sort_events(narrator, snapshot)
  narrator.events, narrator.at = sorted.before, 0
  narrator:tell(tellers)
  local own = #timeline.steps

  local found = changes.apply(timeline, snapshot)
  if found.born[1] then
    timeline:set("status", "wanted", nil)
  end
  if remark then
    timeline:say(table.unpack(remark))
  end
  changes.tell(timeline, found)
  if #found.born == 1 and narrator.memory.kind == "space" then
    local id = found.born[1]
    local place = narrator.memory:place(timeline.state.address[id])
    timeline:say("It takes $ [byte|bytes] at $.", timeline.shapes[id].bytes, place)
  end
  if sorted.unseen > 0 then
    timeline:say("It also made $ [object|objects] that a count of 0 has freed.", sorted.unseen)
  end
  if sorted.black[1] then
    timeline:paint(sorted.black, "black")
    timeline:say("While a cycle is under way, new objects are black.")
  end
  if is_unguarded then
    tell_unguarded(timeline, found.writes)
  end
  freeing.tell_counts(narrator)
  if timeline:has_spoken() then
    timeline:remove_freed()
  end
  timeline:end_step()
  narrator.events, narrator.at = sorted.after, 0
  narrator:tell(tellers)
  return own
end

return program
