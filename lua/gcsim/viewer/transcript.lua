--- The steps as text or JSON, for an answer key. They have the numbers that the page gives them.
local align = require "gcsim.viewer.align"
local json = require "gcsim.format.json"
local text = require "gcsim.format.text"

local transcript = {}

local KEYS = { "configuration", "step", "call", "lines", "collector_line", "text", "phase" }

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
        if part.field ~= "work" or state.status.worklist then
          write(',"', part.name, '":', encoded[part])
        end
      end
      write("}\n")
    end)
  end
end

--- A line for each part of the state that a step has changed.
---@param state table
---@param changed table<string, true>
---@return string[]
local function state_lines(state, changed)
  local lines = {}
  local function add(name, field, format, wanted)
    if changed[field] then
      local found = entries(state[field], format, wanted)
      table.insert(lines, name .. ": " .. (found[1] and table.concat(found, " ") or "none"))
    end
  end
  add(state.status.worklist or "worklist", "work", "%.0s#%d")
  for _, colour in ipairs(state.status.phase and { "white", "grey", "black" } or {}) do
    add(colour, "colour", "#%d", colour)
  end
  add("counts", "count", "#%d=%d")
  add("addresses", "address", "#%d=%d")
  return lines
end

---@param recordings gcsim.Recording[]
---@param write fun(...: string)
function transcript.text(recordings, write)
  for run, recording in ipairs(recordings) do
    local heading
    write(run > 1 and "\n" or "", text.line(recording.title), "\n")
    each_step(recordings, run, function(row, state, changed)
      local call = table.concat({ row.call, row.lines[1] and table.concat(row.lines, " < ") }, "  ")
      if call ~= heading then
        heading = call
        write("\n", text.line(heading), "\n")
      end
      local place = row.collector_line and ("  (%s)"):format(row.collector_line) or ""
      write(("%5d  "):format(row.step), text.line(row.text .. place), "\n")
      for _, line in ipairs(state_lines(state, changed)) do
        write((" "):rep(9), line, "\n")
      end
    end)
  end
end

return transcript
