--- A profile as text.
local findings = require "gcsim.profile.findings"
local layout = require "gcsim.format.layout"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"
local words = require "gcsim.profile.words"

local profile_text = {}

local NAME_WIDTH, CHAIN_WIDTH = 36, 50
local CHART_WIDTH, CHART_HEIGHT = 60, 4
local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }
local MOST_AT_PEAK = 5

---@param line gcsim.Line
---@return string
local function short_name(line)
  return text.shorten_place(text.line(findings.name(line)), NAME_WIDTH)
end

--- A chain that is too long keeps its root and its end.
---@param chain string
---@return string
local function short_chain(chain)
  local root, rest = chain:match("^(.-) > (.*)")
  while root and text.width(chain) > CHAIN_WIDTH and rest:find(" > ", 1, true) do
    rest = rest:match(" > (.*)")
    chain = root .. " > … > " .. rest
  end
  return chain
end

--- A table of lines, each with its callers below it.
---@generic T
---@param heading string[]
---@param alignment string
---@param list T[]
---@param most integer
---@param row_of fun(item: T): gcsim.Line, string[]
---@return string
local function line_table(heading, alignment, list, most, row_of)
  local rows = { heading }
  for index = 1, math.min(#list, most) do
    local line, cells = row_of(list[index])
    table.insert(rows, { short_name(line), table.unpack(cells) })
    for _, caller in ipairs(line.callers or {}) do
      table.insert(rows, { "  from " .. short_name(caller) })
    end
  end
  rows[#rows + 1] = #list > most and { ("and %s more"):format(units.count(#list - most)) } or nil
  return layout.columns(rows, alignment)
end

--- The highest live heap in each column. Where there is no sample, it lies between its neighbours.
---@param profile gcsim.Profile
---@return number[]
local function column_heights(profile)
  local heights, before = {}, { bytes = 0, live_bytes = 0 }
  local width = math.max(profile.bytes, 1) / CHART_WIDTH
  for _, point in ipairs(profile.timeline) do
    local column = math.max(math.min(math.ceil(point.bytes / width), CHART_WIDTH), 1)
    for skipped = #heights + 1, column - 1 do
      local share = (skipped * width - before.bytes) / (point.bytes - before.bytes)
      heights[skipped] = before.live_bytes + share * (point.live_bytes - before.live_bytes)
    end
    heights[column], before = math.max(heights[column] or 0, point.live_bytes), point
  end
  return heights
end

---@param profile gcsim.Profile
---@return string
local function chart(profile)
  local heights, rows = column_heights(profile), {}
  for row = CHART_HEIGHT, 1, -1 do
    local bars = tables.map(heights, function(height)
      local eighths = math.ceil(height / profile.peak_live_bytes * CHART_HEIGHT * 8)
      return EIGHTHS[math.max(math.min(eighths - (row - 1) * 8, 8), 0)]
    end)
    local label = row == CHART_HEIGHT and words.bytes(profile, profile.peak_live_bytes)
      or row == 1 and "0"
    table.insert(rows, { label or "", "│" .. table.concat(bars) })
  end
  local total = units.bytes(profile.bytes) .. " allocated"
  table.insert(rows, { "", "0" .. (" "):rep(CHART_WIDTH - #total) .. total })
  return "live heap\n" .. layout.columns(rows, "rl")
end

---@param found gcsim.Findings
---@return string?
local function peak_table(found)
  local profile, largest = found.profile, words.largest_at_peak(found)
  local shown = { table.unpack(largest, 1, math.min(#largest, found.top, MOST_AT_PEAK)) }
  local heading = { "holds most at the peak", "live", "share" }
  return shown[1]
    and line_table(heading, "lrr", shown, found.top, function(part)
      local share = units.percent(part.bytes / profile.peak_live_bytes)
      return part.line, { words.bytes(profile, part.bytes), share }
    end)
end

---@param found gcsim.Findings
---@return string?
local function leak_table(found)
  local profile, heading = found.profile, { "keeps growing: a leak?", "growth", "held by" }
  return profile.leaks[1]
    and line_table(heading, "lrl", profile.leaks, found.top, function(leak)
      local holder = short_chain(text.line(leak.held_by or "-"))
      return leak, { words.bytes(profile, leak.growth_bytes), holder }
    end)
end

---@param found gcsim.Findings
---@return string
function profile_text.render(found)
  local profile = found.profile
  local title = ("%s: %s allocated in %s, %s\n"):format(
    text.line(found.subject),
    units.bytes(profile.bytes),
    units.several(profile.allocations, "block"),
    profile.collections == 0 and "with the live heap never measured"
      or "at most " .. words.bytes(profile, profile.peak_live_bytes) .. " live"
  )
  local heading = { "allocates most", table.unpack(words.line_columns(profile)) }
  local alignment = "ll" .. ("r"):rep(#heading - 2)
  local lines = line_table(heading, alignment, found.lines, found.top, function(line)
    return line, words.line_cells(line, profile)
  end)
  local parts = { title, lines .. layout.paragraph(words.precision(profile)) }
  if #profile.timeline > 1 and profile.peak_live_bytes > 0 then
    table.insert(parts, chart(profile))
  end
  parts[#parts + 1] = peak_table(found)
  parts[#parts + 1] = leak_table(found)
  local remark = words.growth(found)
  parts[#parts + 1] = remark and layout.paragraph(remark)
  return table.concat(parts, "\n")
end

return profile_text
