--- The steps in which a survivor gets a new address, or grows older. Each teller tells the event of
--- its name.

---@type table<string, gcsim.Teller>
local tellers = {}

function tellers.move(narrator, event)
  local timeline, map, id = narrator.timeline, narrator.memory, event.id
  local from = timeline.state.address[id]
  timeline:remove_freed()
  timeline:move(id, event.other)
  if timeline.state.status.phase == "evacuating" then
    timeline:say(
      "Evacuates @ from $ to $.",
      id,
      map:block_at(from) and map:part_at(from) or map:place(from),
      map:place(event.other)
    )
  else
    timeline:say("Slides @ down from address $ to $.", id, from, event.other)
  end
end

---@param timeline gcsim.Timeline
---@param id integer
local function make_old(timeline, id)
  timeline:set("old", id, true)
  timeline:set("age", id, nil)
  timeline:set("colour", id, "black")
end

function tellers.copy(narrator, event)
  local timeline, map, id = narrator.timeline, narrator.memory, event.id
  local from = timeline.state.address[id]
  timeline:remove_freed()
  timeline:move(id, event.other)
  timeline:say("Copies @ from $ to $.", id, map:part_at(from), map:part_at(event.other))
  local aged = narrator:take("age", id)
  if aged then
    tellers.age(narrator, aged)
  elseif narrator:take("promote", id) then
    local survivals = (timeline.state.age[id] or 0) + 1
    make_old(timeline, id)
    if timeline.state.status.minor then
      timeline:say(
        "It has survived $ [collection|collections], so it is promoted, and is now old.",
        survivals
      )
    else
      timeline:say("A full collection promotes every survivor, so it is now old.")
    end
  end
end

function tellers.age(narrator, event)
  narrator.timeline:set("age", event.id, event.other)
  narrator.timeline:say("It has survived $ [collection|collections], and stays young.", event.other)
end

function tellers.promote(narrator, event)
  local timeline, promoted = narrator.timeline, { event.id }
  for another in narrator:each("promote") do
    table.insert(promoted, another.id)
  end
  for _, id in ipairs(promoted) do
    make_old(timeline, id)
  end
  timeline:say("@ [is|are] now old, and [keeps its mark|keep their marks].", promoted)
  local following = narrator:peek()
  return not following or following.type == "phase"
end

return tellers
