--- The steps of a space that is cut into blocks and lines, as Immix's is. Each teller tells the
--- event of its name.
local regions = require "gcsim.viewer.regions"
local tables = require "gcsim.tables"

local lines = {}

--- Whether an event is part of a sweep, and when it is told.
local TURNS = { lines = 1, unlined = 2, hole = 3, clean = 3, uncopied = 4, unmarked = 5 }

--- A run of survivors may go on into the next block.
---@param event gcsim.Event
---@param map gcsim.MemoryMap
---@return gcsim.Event[]
local function split_at_blocks(event, map)
  local region, parts = map:region_at(event.start), {}
  local start, stop = event.start, event.start + event.size
  while start < stop do
    local size =
      math.min(stop - start, region.block_size - (start - region.from) % region.block_size)
    table.insert(parts, { type = "lines", id = 0, start = start, size = size })
    start = start + size
  end
  return parts
end

--- The core frees objects one by one, in the order of its own cells. A space of lines, or a half
--- that is left behind, makes no such visit, so its garbage is told at once. Blocks go in order.
---@param narrator gcsim.Narrator Its next events are those of a sweep.
function lines.order_sweep(narrator)
  local map, events, turns, at = narrator.memory, narrator.events, {}, narrator.at + 1
  for turn = 1, TURNS.unmarked do
    turns[turn] = {}
  end
  while events[at] and TURNS[events[at].reason or events[at].type] do
    local event = events[at]
    local address = event.type == "free" and narrator.timeline.state.address[event.id]
    local region = address and map:region_at(address) or {}
    event.reason = region.line_size and "unlined"
      or region.is_reserve and "uncopied"
      or event.reason
    local parts = event.type == "lines" and split_at_blocks(event, map) or { event }
    tables.append(turns[TURNS[event.reason or event.type]], parts)
    at = at + 1
  end
  table.sort(turns[TURNS.lines], function(a, b)
    return a.start < b.start
  end)
  local ordered = {}
  for _, turn in ipairs(turns) do
    tables.append(ordered, turn)
  end
  narrator.events, narrator.at = table.move(events, at, #events, #ordered + 1, ordered), 0
end

--- Takes the next events while they are of this one's type and block, and points out that block.
---@param narrator gcsim.Narrator
---@param event gcsim.Event
---@return integer block
---@return integer[] lines Those that the events cover.
local function take_block(narrator, event)
  local map = narrator.memory
  local region, block, covered = map:region_at(event.start), map:block_at(event.start), {}
  local following = event ---@type gcsim.Event?
  while following do
    tables.append(covered, map:lines(following.start, following.size))
    following = narrator:peek()
    local is_alike = following
      and following.type == event.type
      and map:block_at(following.start) == block
    following = is_alike and narrator:take() or nil
  end
  ---@cast block integer
  narrator.timeline:point_at_range(
    "read",
    region.from + block * region.block_size,
    region.block_size
  )
  return block, tables.unique(covered)
end

---@type table<string, gcsim.Teller>
local tellers = {}
lines.tellers = tellers

function tellers.lines(narrator, event)
  local timeline, state = narrator.timeline, narrator.timeline.state
  local block, marked = take_block(narrator, event)
  for _, line in ipairs(marked) do
    timeline:set("line", line, true)
  end
  local survivors = tables.filter(timeline:objects("black"), function(id)
    local is_judged = not (state.status.minor and state.old[id])
    return is_judged and narrator.memory:block_at(state.address[id]) == block
  end)
  local template = "Marks $ in block $, where @ [lies|lie]."
  timeline:say(template, regions.numbered("line", marked), block, survivors)
end

function tellers.hole(narrator, event)
  local block, unmarked = take_block(narrator, event)
  local template = unmarked[2] and "Block $ stays in use, but $ have no mark and can be used again."
    or "Block $ stays in use, but $ has no mark and can be used again."
  narrator.timeline:say(template, block, regions.numbered("line", unmarked))
end

function tellers.clean(narrator, event)
  local block = take_block(narrator, event)
  narrator.timeline:set("block", block, nil)
  narrator.timeline:say("Block $ has no marked line, so it is clean again.", block)
end

function tellers.sparse(narrator, event)
  local block = take_block(narrator, event)
  narrator.timeline:set("block", block, "sparse")
  local template = "Only $ of the $ bytes of block $ are alive, so it will be evacuated."
  narrator.timeline:say(template, event.other, event.size, block)
end

--- Where allocation goes on is told in one step with the object that goes there.
---@param narrator gcsim.Narrator
---@param event gcsim.Event
---@return boolean
local function point_at_room(narrator, event)
  local following = narrator:peek()
  narrator.timeline:point_at_range("read", event.start, event.size)
  return not (following and following.start)
end

function tellers.open(narrator, event)
  local block = narrator.memory:block_at(event.start) --[[@as integer]]
  narrator.timeline:set("block", block, "used")
  narrator.timeline:say("Takes the clean block $.", block)
  return point_at_room(narrator, event)
end

function tellers.reuse(narrator, event)
  local map = narrator.memory
  local template = "Reuses the hole at $ in $."
  narrator.timeline:say(
    template,
    regions.numbered("line", map:lines(event.start, event.size)),
    map:part_at(event.start)
  )
  return point_at_room(narrator, event)
end

--- Tells of garbage that no sweep has visited.
---@param narrator gcsim.Narrator
---@param freed integer[]
function lines.tell_garbage(narrator, freed)
  local timeline, state = narrator.timeline, narrator.timeline.state
  local stuck = tables.filter(freed, function(id)
    local covered = narrator.memory:lines(state.address[id], timeline.shapes[id].bytes)
    return state.line[covered[1]] or state.line[covered[#covered]]
  end)
  timeline:say("Only lines are swept, so @ [is|are] freed without a visit.", freed)
  if stuck[1] then
    timeline:say("But @ [shares|share] a marked line, which cannot be used again yet.", stuck)
  end
end

return lines
