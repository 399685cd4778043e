--- The steps as text or JSON, for an answer key. They have the numbers that the page gives them.
local align = require "gcsim.viewer.align"
local json = require "gcsim.format.json"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local timelines = require "gcsim.viewer.timeline"

local transcript = {}

local KEYS = { "configuration", "step", "call", "lines", "text", "phase", "worklist" }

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
        lines = tables.append({ step.place }, stretch.places),
        text = timeline:text(step, state.label),
      }, state, changed)
    end
    first = first + math.max(table.unpack(stretch.counts))
  end
end

---@param field table
---@return any[]
local function in_order(field)
  return tables.map(timelines.keys(field), function(key)
    return field[key]
  end)
end

--- An object a line, each with the whole state after its step.
---@param recordings gcsim.Recording[]
---@param write fun(...: string)
function transcript.json(recordings, write)
  for run, recording in ipairs(recordings) do
    each_step(recordings, run, function(row, state)
      row.configuration, row.phase = recording.title, state.status.phase
      row.worklist = state.status.worklist and in_order(state.work)
      row.colours, row.counts = json.object(state.colour), json.object(state.count)
      row.addresses = json.object(state.address)
      write(json.encode(row, KEYS), "\n")
    end)
  end
end

--- Lists the entries of a field, such as "#1=2 #3=1".
---@param field table
---@param entry fun(key: integer, value: any): string?
---@return string
local function listing(field, entry)
  local entries = tables.map(timelines.keys(field), function(key)
    return entry(key, field[key])
  end)
  return entries[1] and table.concat(entries, " ") or "none"
end

--- A line for each part of the state that a step has changed.
---@param state table
---@param changed table<string, true>
---@return string[]
local function state_lines(state, changed)
  local lines = {}
  local function add(name, field, entry)
    lines[#lines + 1] = changed[field] and name .. ": " .. listing(state[field], entry) or nil
  end
  local function pair(id, value)
    return ("#%d=%d"):format(id, value)
  end
  add(state.status.worklist or "worklist", "work", function(_, id)
    return "#" .. id
  end)
  for _, wanted in ipairs(state.status.phase and { "white", "grey", "black" } or {}) do
    add(wanted, "colour", function(id, colour)
      return colour == wanted and "#" .. id or nil
    end)
  end
  add("counts", "count", pair)
  add("addresses", "address", pair)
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
      write(("%5d  "):format(row.step), text.line(row.text), "\n")
      for _, line in ipairs(state_lines(state, changed)) do
        write((" "):rep(9), line, "\n")
      end
    end)
  end
end

return transcript
