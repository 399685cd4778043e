--- Tells a pause: why it begins, the phases that it goes through, and how it ends.
local changes = require "gcsim.viewer.narrate.changes"
local freeing = require "gcsim.viewer.narrate.freeing"
local marking = require "gcsim.viewer.narrate.marking"
local tables = require "gcsim.tables"
local words = require "gcsim.viewer.narrate.words"

local pauses = {}

local CAUSES = {
  ["explicit full"] = "The program asks for a collection.",
  ["explicit minor"] = "The program asks for a minor collection.",
  ["explicit step"] = "The program asks for a slice of the collector’s work.",
  ["threshold full"] = "The heap is at its threshold, so the allocation waits for a collection.",
  ["threshold minor"] = "The nursery is full, so the allocation waits for a minor collection.",
  ["threshold step"] = "A slice of the collector’s work is due, so the allocation waits.",
  ["heap-full full"] = "The heap is full, so the allocation waits for a collection.",
  ["heap-full minor"] = "The heap is full, so the allocation waits for a minor collection.",
  ["stress full"] = "Under stress, every allocation waits for a collection.",
}

local ABANDONED = {
  restart = "The marks of the cycle under way may keep garbage, so they are dropped.",
  retry = "Nothing was lost this time, though there is no barrier. The old slots are searched,"
    .. " and marking starts again.",
}

--- What a pane says that it is doing.
local PHASE_NAMES = {
  mark = "marking",
  ["mark-young"] = "marking",
  copy = "copying",
  trial = "trial",
  sweep = "sweeping",
  flip = "flipping",
  compact = "compacting",
}

--- Leaves the timeline as it is between cycles. Only old objects keep their marks.
---@param timeline gcsim.Timeline
function pauses.drop_marks(timeline)
  for _, id in ipairs(timeline:objects()) do
    timeline:set("colour", id, timeline.state.old[id] and "black" or "white")
  end
  for _, field in ipairs { "note", "reversed", "work", "fetched" } do
    timeline:clear(field)
  end
  timeline:set("status", "phase", nil)
end

--- Each tells the beginning of the phase of its name.
---@type table<string, gcsim.Teller>
local phases = {}

function phases.mark(narrator, event)
  local timeline = narrator.timeline
  pauses.drop_marks(timeline)
  narrator.parents, narrator.unread = {}, {}
  if event.phase == "mark-young" and next(timeline.state.old) then
    return timeline:say("Old objects keep their marks, so only the young are white.")
  end
  timeline:paint(timeline:objects(), "white")
  timeline:say("Every object starts white, which means not yet found.")
end
phases["mark-young"], phases.copy = phases.mark, phases.mark

function phases.trial(narrator)
  local timeline = narrator.timeline
  timeline:paint(timeline:objects(), "black")
  timeline:say("Counts never reach 0 in a cycle, so a trial looks for those.")
  timeline:say("Every object is presumed alive, and black, unless a suspect leads to it.")
end

function phases.sweep(narrator, event)
  local timeline = narrator.timeline
  local garbage = timeline:objects("white")
  timeline:paint(timeline:objects("grey"), "black") -- a Lua strategy need not read every slot
  for _, id in ipairs(garbage) do
    timeline:set("note", id, "garbage")
  end
  timeline:say(event.phase == "flip" and "Every copy has been scanned." or "Marking is over.")
  if garbage[1] then
    timeline:say("@ [is|are] still white, and so garbage.", garbage)
  else
    timeline:say("No object is left white, so there is nothing to free.")
  end
end
phases.flip = phases.sweep

function phases.compact()
  return true -- each move has its own step
end

function phases.idle(narrator)
  local timeline = narrator.timeline
  timeline:say("The cycle is complete, and $ [object is|objects are] left.", #timeline:objects())
  if narrator.traits.spaces > 1 then
    timeline:say("The two spaces change roles.")
  elseif timeline:objects("black")[1] and not next(timeline.state.old) then
    timeline:say("The marks are cleared for next time.")
  end
  pauses.drop_marks(timeline)
  timeline:clear("former")
  timeline:clear("remembered")
  return not narrator:peek()
end

---@type table<string, gcsim.Teller>
local tellers = tables.merge(marking, freeing.tellers, words.tellers)

function tellers.phase(narrator, event)
  local goes_on = phases[event.phase](narrator, event)
  narrator.timeline:set("status", "phase", PHASE_NAMES[event.phase])
  return goes_on
end

---@param timeline gcsim.Timeline
---@param space gcsim.Space
local function tell_room(timeline, space)
  if space.free_bytes == 0 then
    return timeline:say("No byte is free.")
  end
  local template = "$ [byte is|bytes are] free, and a block of up to $ would fit."
  timeline:say(template, space.free_bytes, space.largest_hole)
  if space.regions[2] then
    timeline:say("A block needs room in both spaces.")
  end
end

function tellers.pause(narrator, event)
  local timeline, space = narrator.timeline, narrator.space
  local is_cascade = event.kind == "step" and narrator.traits.counts
  if event.cause == "heap-full" and space and space.wanted then
    timeline:set("status", "wanted", space.wanted)
    timeline:say("The new object needs a block of $ [byte|bytes], and finds no room.", space.wanted)
    tell_room(timeline, space)
    timeline:end_step()
  end
  timeline:say(
    is_cascade and "So many counts are falling to 0 that freeing the rest is a pause."
      or CAUSES[event.cause .. " " .. event.kind]
  )
  local following = narrator:peek()
  return following and following.type == "phase" and not timeline.state.status.phase
end

function tellers.abandon(narrator, event)
  if ABANDONED[event.reason] then -- a pause that failed stays as it is, to show the error on
    narrator.timeline:say(ABANDONED[event.reason])
  end
  return true
end

function tellers.promote(narrator, event)
  local timeline, promoted = narrator.timeline, { event.id }
  for another in narrator:each("promote") do
    table.insert(promoted, another.id)
  end
  for _, id in ipairs(promoted) do
    timeline:set("old", id, true)
  end
  timeline:say("@ [is|are] now old, and [keeps its mark|keep their marks].", promoted)
  return true
end

--- Tells a pause up to its end, or to where it failed.
---@param narrator gcsim.Narrator
function pauses.tell(narrator)
  narrator.timeline:remove_freed()
  narrator.timeline:set("status", "paused", true)
  narrator:tell(tellers)
end

--- A block is free once its object counts as freed, which may be before a slice has swept it.
---@param timeline gcsim.Timeline
---@param snapshot gcsim.Snapshot
local function release_blocks(timeline, snapshot)
  local is_kept = {}
  for _, seen in ipairs(snapshot.objects) do
    is_kept[seen.id] = true
  end
  for _, id in ipairs(timeline:objects()) do
    if not is_kept[id] then
      timeline:set("address", id, nil)
    end
  end
end

---@param narrator gcsim.Narrator
---@param snapshot gcsim.Snapshot Taken after the pause.
---@param space? gcsim.Space Likewise.
function pauses.finish(narrator, snapshot, space)
  local timeline = narrator.timeline
  local greys = #timeline:objects("grey")
  timeline:set("status", "paused", nil)
  changes.apply(timeline, snapshot)
  freeing.tell_counts(narrator)
  if space then
    release_blocks(timeline, snapshot)
  end
  if not timeline.state.status.phase then
    if space then
      tell_room(timeline, space)
    end
    timeline:say("The program goes on.")
  elseif greys == 0 then
    timeline:say(
      "The slice has spent its work before the cycle could end, and the program goes on."
    )
  else
    local template =
      "The slice has spent its work. The program goes on, with $ [object|objects] grey."
    timeline:say(template, greys)
  end
  timeline:end_step()
end

return pauses
