--- The steps as text or JSON, for an answer key. They have the numbers that the page gives them.
local align = require "gcsim.viewer.align"
local json = require "gcsim.format.json"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local transcript = {}

local KEYS = { "configuration", "step", "call", "lines", "collector_line", "text", "phase" }
local ALL_WORDS = { name = "words", from = 1, to = math.maxinteger, base = 0 }

--- Calls `visit` with each step of one run, as a row and the state after it.
---@param recordings gcsim.Recording[]
---@param run integer
---@param visit fun(row: table, state: table, changed: table<string, true>)
local function each_step(recordings, run, visit)
  local timeline, first = recordings[run].timeline, 0
  local next_step = timeline:play()
  for _, stretch in ipairs(align.stretches(recordings)) do
    for offset = 0, stretch.counts[run] - 1 do
      local step, state, changed = next_step()
      visit({
        step = first + offset,
        call = stretch.code,
        lines = stretch.places,
        collector_line = step.place,
        text = timeline:text(step, state.label),
      }, state, changed)
    end
    first = first + math.max(table.unpack(stretch.counts))
  end
end

--- Formats the entries of a field in order, or only those that hold `wanted`.
---@param field table
---@param format string For a key and its value. `%.0s` leaves the key out.
---@param wanted? string
---@return string[]
local function entries(field, format, wanted)
  local formatted, first, last = {}, math.maxinteger, 0
  for key in pairs(field) do
    first, last = key < first and key or first, key > last and key or last
  end
  for key = first, last do
    local value = field[key]
    if value and value == (wanted or value) then
      formatted[#formatted + 1] = format:format(key, value)
    end
  end
  return formatted
end

--- The name of each part of the state in JSON, its field, and how it is written. The parts are most
--- of the output, so they are made again only when they change, and not by the general encoder.
local JSON_PARTS = {
  { name = "worklist", field = "work", entry = "%.0s%d", whole = "[%s]" },
  { name = "colours", field = "colour", entry = '"%d":"%s"', whole = "{%s}" },
  { name = "counts", field = "count", entry = '"%d":%d', whole = "{%s}" },
  { name = "addresses", field = "address", entry = '"%d":%d', whole = "{%s}" },
  { name = "old", field = "old", entry = "%d", whole = "[%s]", is_rare = true },
  { name = "ages", field = "age", entry = '"%d":%d', whole = "{%s}", is_rare = true },
  { name = "marked_lines", field = "line", entry = "%d", whole = "[%s]", is_rare = true },
}

--- An object a line, each with the whole state after its step.
---@param recordings gcsim.Recording[]
---@param write fun(...: string)
function transcript.json(recordings, write)
  for run, recording in ipairs(recordings) do
    local encoded = {}
    each_step(recordings, run, function(row, state, changed)
      row.configuration, row.phase = recording.title, state.status.phase
      write(json.encode(row, KEYS):sub(1, -2))
      for _, part in ipairs(JSON_PARTS) do
        if changed[part.field] or not encoded[part] then
          encoded[part] =
            part.whole:format(table.concat(entries(state[part.field], part.entry), ","))
        end
        local is_absent = part.is_rare and not next(state[part.field])
          or part.field == "work" and not state.status.worklist
        if not is_absent then
          write(',"', part.name, '":', encoded[part])
        end
      end
      write("}\n")
    end)
  end
end

--- The objects of one region, in the order in which they lie.
---@param addresses table<integer, integer>
---@param region gcsim.Region
---@return string[]
local function contents(addresses, region)
  local ids = {}
  for id, address in pairs(addresses) do
    ids[#ids + 1] = address >= region.from and address < region.to and id or nil
  end
  table.sort(ids, function(a, b)
    return addresses[a] < addresses[b] or addresses[a] == addresses[b] and a < b
  end)
  return tables.map(ids, function(id)
    return ("#%d=%d"):format(id, addresses[id] - region.base)
  end)
end

local TEXT_PARTS = {
  { name = "counts", field = "count", entry = "#%d=%d" },
  { name = "old", field = "old", entry = "#%d" },
  { name = "ages", field = "age", entry = "#%d=%d" },
  { name = "marked lines", field = "line", entry = "%d" },
  { name = "blocks in use", field = "block", entry = "%d" },
}

--- Calls `add` with each part of the state that a step may have changed.
---@param memory gcsim.MemoryMap
---@param state table
---@param changed table<string, true>
---@param add fun(name: string, entries: string[])
local function each_part(memory, state, changed, add)
  if changed.work then
    add(state.status.worklist or "worklist", entries(state.work, "%.0s#%d"))
  end
  if changed.colour and state.status.phase then
    for _, colour in ipairs { "white", "grey", "black" } do
      add(colour, entries(state.colour, "#%d", colour))
    end
  end
  for _, part in ipairs(TEXT_PARTS) do
    if changed[part.field] then
      add(part.name, entries(state[part.field], part.entry))
    end
  end
  if changed.first_word then
    add(ALL_WORDS.name, contents(state.first_word, ALL_WORDS))
  end
  for _, region in ipairs(changed.address and memory.regions or {}) do
    add(region.name, contents(state.address, region))
  end
end

---@param recordings gcsim.Recording[]
---@param write fun(...: string)
function transcript.text(recordings, write)
  for run, recording in ipairs(recordings) do
    local heading, written = nil, {}
    write(run > 1 and "\n" or "", text.line(recording.title), "\n")
    each_step(recordings, run, function(row, state, changed)
      local call = table.concat({ row.call, row.lines[1] and table.concat(row.lines, " < ") }, "  ")
      if call ~= heading then
        heading = call
        write("\n", text.line(heading), "\n")
      end
      local place = row.collector_line and ("  (%s)"):format(row.collector_line) or ""
      write(("%5d  "):format(row.step), text.line(row.text .. place), "\n")
      each_part(recording.memory, state, changed, function(name, found)
        local line = table.concat(found, " ")
        if line ~= (written[name] or "") then
          written[name] = line
          write((" "):rep(9), name, ": ", found[1] and line or "none", "\n")
        end
      end)
    end)
  end
end

return transcript
