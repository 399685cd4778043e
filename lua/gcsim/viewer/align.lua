--- Keeps several runs of one program in step. They mostly make the same calls, but a loop such as
--- `repeat vm:step() until finished` runs longer under one collector than under another.
local align = {}

--- One call of the program, and each run's entry for it, by the run's position.
---@alias gcsim.AlignedCall { call: gcsim.Entry, entries: table<integer, gcsim.Entry> }

--- A part of a call, and how many steps each run takes in it.
---@alias gcsim.Stretch { code: string, places: string[], counts: integer[] }

local SKIP_ROW, SKIP_ENTRY, MATCH = 1, 2, 3

--- A longest common subsequence, as the best move from each pair of positions at or after `from`.
---@param rows gcsim.AlignedCall[]
---@param entries gcsim.Entry[]
---@param from integer
---@return string[] moves For each row, a byte for each entry.
local function best_moves(rows, entries, from)
  local moves, below = {}, {}
  for r = #rows, from, -1 do
    local lengths, line, key = {}, {}, rows[r].call.key
    for c = #entries, from, -1 do
      local without_row, without_entry = below[c] or 0, lengths[c + 1] or 0
      if key == entries[c].key then
        lengths[c], line[c - from + 1] = (below[c + 1] or 0) + 1, MATCH
      elseif without_row >= without_entry then
        lengths[c], line[c - from + 1] = without_row, SKIP_ROW
      else
        lengths[c], line[c - from + 1] = without_entry, SKIP_ENTRY
      end
    end
    moves[r], below = string.char(table.unpack(line, 1, #entries - from + 1)), lengths
  end
  return moves
end

---@param rows gcsim.AlignedCall[]
---@param entries gcsim.Entry[]
---@param run integer
---@return gcsim.AlignedCall[]
local function merge(rows, entries, run)
  local from = 1
  while rows[from] and entries[from] and rows[from].call.key == entries[from].key do
    from = from + 1
  end
  local moves, merged, r, c = best_moves(rows, entries, from), {}, 1, 1
  while rows[r] or entries[c] do
    local move = not entries[c] and SKIP_ROW
      or not rows[r] and SKIP_ENTRY
      or r < from and MATCH
      or moves[r]:byte(c - from + 1)
    local entry = entries[c]
    local row = move ~= SKIP_ENTRY and rows[r] or { call = entry, entries = {} }
    row.entries[run] = move ~= SKIP_ROW and entry or nil
    table.insert(merged, row)
    r, c = r + (move == SKIP_ENTRY and 0 or 1), c + (move == SKIP_ROW and 0 or 1)
  end
  return merged
end

--- Every call that any run made, in order. A call is two stretches, so that all runs show its own
--- change at once, after whatever pause it had to wait for.
---@param recordings gcsim.Recording[]
---@return gcsim.Stretch[]
function align.stretches(recordings)
  local rows, stops, stretches = {}, {}, {}
  for run, recording in ipairs(recordings) do
    rows = merge(rows, recording.entries, run)
    for index, entry in ipairs(recording.entries) do
      local following = recording.entries[index + 1]
      stops[entry] = following and following.first or #recording.timeline.steps
    end
  end
  for _, row in ipairs(rows) do
    local before, after = {}, {}
    for run in ipairs(recordings) do
      local entry = row.entries[run]
      local own = entry and (entry.own or stops[entry])
      before[run], after[run] = entry and own - entry.first or 0, entry and stops[entry] - own or 0
    end
    for _, counts in ipairs { before, after } do
      if math.max(table.unpack(counts)) > 0 then
        table.insert(stretches, { code = row.call.code, places = row.call.places, counts = counts })
      end
    end
  end
  return stretches
end

return align
