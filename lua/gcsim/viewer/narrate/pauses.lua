--- Tells a pause: why it begins, the phases that it goes through, and how it ends.
local changes = require "gcsim.viewer.narrate.changes"
local freeing = require "gcsim.viewer.narrate.freeing"
local lines = require "gcsim.viewer.narrate.lines"
local marking = require "gcsim.viewer.narrate.marking"
local moving = require "gcsim.viewer.narrate.moving"
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"
local words = require "gcsim.viewer.narrate.words"

local pauses = {}

local KINDS = {
  full = "a collection",
  minor = "a minor collection",
  step = "a slice of the collector’s work",
}

local CAUSES = {
  explicit = "The program asks for $.",
  threshold = "The heap has grown enough, so the allocation waits for $.",
  ["heap-full"] = "There is no room, so the allocation waits for $.",
  stress = "Under stress, every allocation waits for $.",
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
  evacuate = "evacuating",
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
  timeline:set("status", "minor", event.phase == "mark-young")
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

--- The first phase that follows marking says what it has found.
---@param timeline gcsim.Timeline
---@param opening string
local function tell_verdict(timeline, opening)
  local phase, garbage = timeline.state.status.phase, timeline:objects("white")
  if phase ~= "marking" and phase ~= "copying" and phase ~= "trial" then
    return
  end
  timeline:paint(timeline:objects("grey"), "black") -- a Lua strategy need not read every slot
  for _, id in ipairs(garbage) do
    timeline:set("note", id, "garbage")
  end
  timeline:say(opening)
  if garbage[1] then
    timeline:say("@ [is|are] still white, and so garbage.", garbage)
  else
    timeline:say("No object is left white, so there is nothing to free.")
  end
end

function phases.sweep(narrator)
  local timeline = narrator.timeline
  tell_verdict(timeline, "Marking is over.")
  if next(timeline.state.line) and not timeline.state.status.minor then
    timeline:clear("line")
    timeline:say("The sweep starts with no line marked.")
  end
  timeline:clear("former")
  lines.order_sweep(narrator)
end

function phases.flip(narrator)
  tell_verdict(narrator.timeline, "Every copy has been scanned.")
end

function phases.evacuate(narrator)
  tell_verdict(narrator.timeline, "Marking is over.")
end

function phases.compact()
  return true -- each move has its own step
end

--- After a collection, the remembered set is just the old slots that hold young objects.
---@param timeline gcsim.Timeline
local function renew_remembered(timeline)
  local state, holders = timeline.state, {}
  timeline:clear("remembered")
  for _, id in ipairs(timelines.keys(state.old)) do
    for slot, target in ipairs(timeline:targets(id)) do
      if target ~= 0 and not state.old[target] then
        timeline:set("remembered", timelines.slot_key(id, slot), id)
        holders[#holders + 1] = holders[#holders] ~= id and id or nil
      end
    end
  end
  if holders[1] then
    timeline:say("The slots of @ that point at the young are remembered.", holders)
  end
end

function phases.idle(narrator)
  local timeline, state, promotion =
    narrator.timeline, narrator.timeline.state, narrator:take("promote")
  if promotion then
    moving.promote(narrator, promotion)
  end
  timeline:say("The cycle is complete, and $ [object is|objects are] left.", #timeline:objects())
  if state.status.phase == "flipping" then
    timeline:say("The two spaces change roles.")
  elseif timeline:objects("black")[1] and not next(state.old) then
    timeline:say("The marks are cleared for next time.")
  end
  pauses.drop_marks(timeline)
  timeline:clear("former")
  for _, block in ipairs(timelines.keys(state.block)) do
    timeline:set("block", block, "used") -- also a sparse one that could not be emptied
  end
  renew_remembered(timeline)
  return not narrator:peek()
end

---@type table<string, gcsim.Teller>
local tellers = tables.merge(marking, freeing.tellers, lines.tellers, moving, words.tellers)

function tellers.phase(narrator, event)
  local goes_on = phases[event.phase](narrator, event)
  narrator.timeline:set("status", "phase", PHASE_NAMES[event.phase])
  return goes_on
end

---@param timeline gcsim.Timeline
---@param space gcsim.Space
local function tell_room(timeline, space)
  if not space.size then
    return
  elseif space.free_bytes == 0 then
    return timeline:say("No byte is free.")
  end
  local template = "$ [byte is|bytes are] free, and an object of up to $ would fit."
  timeline:say(template, space.free_bytes, space.largest_hole)
  for _, region in ipairs(space.regions) do
    if region.is_reserve then
      return timeline:say("That counts what is kept to copy into.")
    end
  end
end

function tellers.pause(narrator, event)
  local timeline, space = narrator.timeline, narrator.space
  local is_cascade = event.kind == "step" and narrator.traits.counts
  if event.cause == "heap-full" and space and space.wanted then
    timeline:set("status", "wanted", space.wanted)
    timeline:say("The new object needs $ [byte|bytes], and finds no room.", space.wanted)
    if space.wanted > (space.largest_hole or 0) then -- or the room is in another space
      tell_room(timeline, space)
    end
    timeline:end_step()
  end
  if is_cascade then
    timeline:say("So many counts are falling to 0 that freeing the rest is a pause.")
  else
    timeline:say(CAUSES[event.cause], KINDS[event.kind])
  end
  local following = narrator:peek()
  return following and following.type == "phase" and not timeline.state.status.phase
end

function tellers.abandon(narrator, event)
  if ABANDONED[event.reason] then -- a pause that failed stays as it is, to show the error on
    narrator.timeline:say(ABANDONED[event.reason])
  end
  return true
end

--- Tells a pause up to its end, or to where it failed.
---@param narrator gcsim.Narrator
function pauses.tell(narrator)
  narrator.timeline:remove_freed()
  narrator.timeline:set("status", "paused", true)
  narrator:tell(tellers)
end

--- An object's bytes are free once it counts as freed, which may be before a slice has swept it.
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
