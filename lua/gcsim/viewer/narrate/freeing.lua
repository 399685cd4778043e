--- The steps around marking: counts, trials, weak slots and freeing. Each teller tells the event of
--- its name.
local lines = require "gcsim.viewer.narrate.lines"
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"

local freeing = {}

local MOST_COUNTS_TOLD = 4

--- Shows the new reference counts of these objects, or of all that have one.
---@param narrator gcsim.Narrator
---@param ids? integer[]
function freeing.tell_counts(narrator, ids)
  local timeline, changed = narrator.timeline, {}
  for _, id in ipairs(next(narrator.counts) and timeline:objects() or {}) do
    local count = narrator.counts[id]
    if count and (not ids or tables.contains(ids, id)) then
      changed[#changed + 1] = count ~= timeline.state.count[id] and id or nil
      timeline:set("count", id, count)
      narrator.counts[id] = nil
    end
  end
  if #changed > MOST_COUNTS_TOLD then
    return timeline:say("The counts of @ change.", changed)
  end
  for index, id in ipairs(changed) do
    local template = index == 1 and "The count of @ is now $" or "of @, $"
    timeline:say(template .. (index == #changed and "." or ";"), id, timeline.state.count[id])
  end
end

---@type table<string, gcsim.Teller>
local tellers = {}
freeing.tellers = tellers

function tellers.count(narrator, event)
  narrator.counts[event.id] = event.other
  return true
end

function tellers.free(narrator, event)
  local timeline, reason, freed = narrator.timeline, event.reason, { event.id }
  local children = timeline:targets(event.id)
  local is_wholesale = reason == "uncopied" or reason == "unlined"
  while is_wholesale and (narrator:peek() or {}).reason == reason do
    table.insert(freed, narrator:take().id)
  end
  table.sort(freed)
  for _, id in ipairs(freed) do
    timeline:free(id)
  end
  if reason == "unlined" then
    lines.tell_garbage(narrator, freed)
  elseif reason == "uncopied" then
    timeline:say("Only survivors are copied, so @ [is|are] freed without a visit.", freed)
  elseif reason == "count" then
    timeline:say("Frees @, as its count is 0.", freed)
  else
    timeline:say("Sweeps @: it has no mark, so its memory is free again.", freed)
  end
  freeing.tell_counts(narrator, children)
end

function tellers.trial(narrator, event)
  local timeline, id, parent = narrator.timeline, event.id, event.parent
  timeline:set("colour", id, "white")
  if parent and event.reason == "slot" then
    local slot = timeline:point_at(parent, event.slot)
    timeline:say("@ goes on trial too: $ of @ points to it.", id, slot, parent)
  elseif event.reason == "ephemeron" then
    timeline:say("@ goes on trial: being the value of @ is no proof that it lives.", id, parent)
  else
    timeline:say("@ is a suspect, as it is new or has lost a reference. It goes on trial.", id)
  end
end

function tellers.finalize(narrator, event)
  local timeline, id = narrator.timeline, event.id
  timeline:append("root", id)
  timeline:append("root_name", timelines.FINALIZER)
  timeline:say("@ is unreachable, but it has a finalizer. It is a root until that has run.", id)
  freeing.tell_counts(narrator, { id })
end

function tellers.clear(narrator, event)
  local timeline, id = narrator.timeline, event.id
  local targets = timeline:targets(id)
  for slot in ipairs(targets) do
    timeline:point_at(id, slot)
    timeline:set("slot", timelines.slot_key(id, slot), nil)
  end
  local template = #targets == 1 and "Clears the weak reference @, as its target @ is not alive."
    or targets[1] == 0 and "Clears the value of the ephemeron @, as its key is @."
    or "Clears both slots of the ephemeron @, as its key @ is not alive."
  timeline:say(template, id, targets[1])
  freeing.tell_counts(narrator, targets)
end

return freeing
