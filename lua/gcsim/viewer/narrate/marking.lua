--- The steps of marking, and of the barriers that help it. Each teller tells the event of its name.
local tables = require "gcsim.tables"
local timelines = require "gcsim.viewer.timeline"

---@type table<string, gcsim.Teller>
local tellers = {}

--- Why an object is marked, by the event's reason: the rest of the sentence, and its arguments.
---@type table<string, fun(timeline: gcsim.Timeline, event: gcsim.Event): string, ...>
local REASONS = {
  slot = function(timeline, event)
    return "which $ of @ points to.", timeline:point_at(event.parent, event.slot), event.parent
  end,
  root = function(timeline, event)
    local names = tables.filter(timeline.state.root_name, function(name)
      return name ~= timelines.OPERAND
    end)
    return "which $ holds.", timelines.root_phrase(names[event.slot])
  end,
  stack = function()
    return "which the VM’s stack holds."
  end,
  operand = function()
    return "which the call under way holds."
  end,
  remembered = function(timeline, event)
    local slot = timeline:point_at(event.parent, event.slot)
    return "which is remembered: $ of the old @ counts as a root.", slot, event.parent
  end,
  ephemeron = function(_, event)
    return "the value of the ephemeron @, as its key @ is alive.", event.parent, event.other
  end,
  count = function(_, event)
    local template = "whose count is $. The objects on trial explain $, so something else holds it."
    return template, event.other, event.inside
  end,
  ["new-slot"] = function(_, event)
    return "as the new black @ points to it and will never be scanned.", event.parent
  end,
  unread = function()
    return "which the strategy got from no root and no slot."
  end,
}

local SHADINGS = {
  stored = "The write barrier shades @: it was stored while white, and could be missed.",
  overwritten = "The write barrier shades @: a pointer to it was erased while it was white.",
  read = "The read barrier shades @, which the program has taken from a weak slot.",
  kept = "The write barrier shades @, which the new key of its ephemeron may keep.",
}

--- By the kind of worklist: what becomes of an object that is put on it, and of one that is taken.
local PUSHES = {
  calls = "It turns grey, and a call for it begins.",
  set = "It turns grey, and waits in the $.",
}
local POPS = {
  stack = "Pops @ off the $.",
  queue = "Takes @ from the front of the $, to scan it.",
  set = "Takes @ from the $, where those that wait close together go in order of address.",
}

--- A Lua strategy logs no scans. An object is shown black when the strategy has read every slot,
--- marked what they hold, and left none overwritten.
---@param narrator gcsim.Narrator
local function blacken_finished(narrator)
  local timeline, state, finished = narrator.timeline, narrator.timeline.state, {}
  for id, unread in pairs(narrator.unread) do
    local is_finished = not next(unread)
    for slot, target in ipairs(is_finished and timeline:strong_targets(id) or {}) do
      local is_overwritten = state.reversed[timelines.slot_key(id, slot)]
      is_finished = is_finished and not is_overwritten and state.colour[target] ~= "white"
    end
    finished[#finished + 1] = is_finished and id or nil
  end
  table.sort(finished)
  for _, id in ipairs(finished) do
    narrator.unread[id] = nil
    timeline:set("colour", id, "black")
  end
  if finished[1] then
    timeline:say("@ [has|have] no slot left to follow, and [turns|turn] black.", finished)
  end
end

--- Colours an object that was just marked, and tells where it goes.
---@param narrator gcsim.Narrator
---@param id integer
local function shade(narrator, id)
  local timeline, status = narrator.timeline, narrator.timeline.state.status
  local targets = timeline:strong_targets(id)
  narrator.last_marked = id
  timeline:set("colour", id, "grey")
  if narrator:take("push", id) then
    timeline:append("work", id)
    timeline:say(PUSHES[status.worklist_kind] or "It turns grey and joins the $.", status.worklist)
  elseif narrator:take("overflow", id) then
    timeline:set("note", id, "overflow")
    timeline:say("The $ is full, so it stays grey, and its card is noted.", status.worklist)
  elseif narrator:take("scanned", id) then
    timeline:set("colour", id, "black")
    timeline:say(
      targets[1] and "It points to nothing unmarked, so it turns black at once."
        or "It has no slot to follow, so it turns black at once."
    )
  elseif status.worklist or targets[1] then
    timeline:say("It turns grey.")
  end
  if not status.worklist then
    narrator.unread[id] = tables.map(targets, function()
      return true
    end)
    blacken_finished(narrator)
  end
end

function tellers.mark(narrator, event)
  local timeline, id = narrator.timeline, event.id
  local copy = narrator:take("copy", id)
  local reason = { REASONS[event.reason](timeline, event) }
  timeline:say((copy and "Copies @, " or "Marks @, ") .. reason[1], id, table.unpack(reason, 2))
  narrator.parents[id] = event.parent
  if copy and copy.other == timeline.state.address[id] then
    timeline:say("It is large, and so stays where it is.")
  elseif copy then
    timeline:move(id, copy.other)
    timeline:say("The old cell keeps the copy’s address.")
  end
  shade(narrator, id)
end

function tellers.barrier(narrator, event)
  local timeline, id = narrator.timeline, event.id
  if event.reason == "remember" then
    local template = "The write barrier remembers $ of @, where the old points at the young."
    timeline:set("remembered", timelines.slot_key(id, event.slot), id)
    timeline:say(template, timeline:point_at(id, event.slot), id)
  elseif event.reason == "rescan" then
    narrator:take("push", id)
    timeline:set("colour", id, "grey")
    timeline:append("work", id)
    timeline:say(
      "The write barrier sends @ back to be scanned, as it was given a white object.",
      id
    )
  else
    narrator:take("mark", id)
    timeline:say(SHADINGS[event.reason], id)
    shade(narrator, id)
  end
end

function tellers.push(narrator, event)
  local timeline = narrator.timeline
  local template = event.reason == "rest"
      and "This slice cannot afford all the slots of @, so it goes back on the $ for the rest."
    or "Puts @ on the $, where it waits for its turn."
  timeline:append("work", event.id)
  timeline:say(template, event.id, timeline.state.status.worklist)
end

function tellers.pop(narrator, event)
  local timeline, id, status = narrator.timeline, event.id, narrator.timeline.state.status
  timeline:remove("work", id)
  timeline:say(POPS[status.worklist_kind] or "Takes @ from the $, to scan it.", id, status.worklist)
  if narrator:take("prefetch", id) then
    timeline:append("fetched", id)
    timeline:say("It is prefetched, and is scanned when memory has had time to answer.")
  end
end

--- Tells of the pointers that a scan had no need to follow.
---@param narrator gcsim.Narrator
---@param id integer
local function tell_marked_children(narrator, id)
  local timeline, marked = narrator.timeline, {}
  for slot, target in ipairs(timeline:strong_targets(id)) do
    local colour = timeline.state.colour[target]
    if colour and colour ~= "white" and narrator.parents[target] ~= id then
      timeline:point_at(id, slot)
      table.insert(marked, target)
    end
  end
  marked = tables.unique(marked)
  if marked[1] == id and not marked[2] then
    timeline:say("It points to itself, and its mark stops that loop.")
  elseif marked[1] then
    timeline:say("It points to @, which [was|were] marked already.", marked)
  elseif timeline:is_weak(id) then
    timeline:say("Its slots are weak, so they keep nothing by themselves.")
  end
end

function tellers.scanned(narrator, event)
  local timeline, id, state = narrator.timeline, event.id, narrator.timeline.state
  timeline:remove("fetched", id)
  if state.colour[id] == "black" then
    return timeline:say("Scans @ again, and finds nothing new.", id)
  end
  timeline:set("colour", id, "black")
  local has_slots = timeline.shapes[id].slots[1]
  timeline:say(
    has_slots and "@ has been scanned, and turns black." or "@ has no slots, and turns black.",
    id
  )
  tell_marked_children(narrator, id)
  if state.note[id] == "overflow" then
    timeline:set("note", id, nil)
    timeline:say("Its card led back to it.")
  elseif state.status.worklist_kind == "calls" and narrator:take("pop", id) then
    timeline:remove("work", id)
    timeline:say("Its call returns.")
  end
end

function tellers.reverse(narrator, event)
  local timeline, id, back = narrator.timeline, event.id, event.other
  local key, slot = timelines.slot_key(id, event.slot), timeline:point_at(id, event.slot)
  local child = timeline.state.slot[key] or 0
  timeline:set("reversed", key, timeline.state.reversed[key] or child)
  timeline:set("slot", key, back ~= 0 and back)
  if not timeline.state.status.worklist then
    return timeline:say("Overwrites $ of @ with @, in place of @.", slot, id, back, child)
  end
  timeline:append("work", id)
  local template = back == 0 and "Goes down to @, and stores nil in $ of @, where the walk began."
    or "Goes down to @, and reverses $ of @ to point back at @."
  timeline:say(template, child, slot, id, back)
end

function tellers.restore(narrator, event)
  local timeline, id, child = narrator.timeline, event.id, event.other
  local key, slot = timelines.slot_key(id, event.slot), timeline:point_at(id, event.slot)
  if timeline.state.status.worklist then
    timeline:remove("work", id)
    timeline:say("Climbs back to @, and restores $ to point at @.", id, slot, child)
  elseif timeline.state.reversed[key] then
    timeline:say("Restores $ of @ to @.", slot, id, child)
  else
    timeline:say("Writes $ of @ with what it held already, @.", slot, id, child)
  end
  timeline:set("reversed", key, nil)
  timeline:set("slot", key, child ~= 0 and child)
  blacken_finished(narrator)
end

function tellers.read(narrator, event)
  local timeline, id, target = narrator.timeline, event.id, event.other
  local slot, unread = timeline:point_at(id, event.slot), narrator.unread[id] or {}
  unread[event.slot] = nil
  if narrator:take("mark", target) then
    timeline:say("Marks @, which it has just read from $ of @.", target, slot, id)
    return shade(narrator, target)
  elseif target == 0 or timeline.state.colour[target] == "white" then
    timeline:say("Reads $ of @, and finds @.", slot, id, target)
  else
    timeline:say("Reads $ of @, and finds @, which is marked already.", slot, id, target)
  end
  blacken_finished(narrator)
end

function tellers.handover(narrator)
  narrator.timeline:use_worklist { name = "mark stack", kind = "stack" }
end

return tellers
