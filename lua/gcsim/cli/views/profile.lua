--- A profile in the terminal.
local findings = require "gcsim.profile.findings"
local layout = require "gcsim.format.layout"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"
local words = require "gcsim.profile.words"

local view = {}

local NAME_WIDTH = 42
local CHART_WIDTH, CHART_HEIGHT = 60, 4
local EIGHTHS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }
local MOST_HOLDERS = 5

---@param line gcsim.Line
---@return string
local function short_name(line)
  return text.shorten_place(text.line(findings.name(line)), NAME_WIDTH)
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
    local label = row == CHART_HEIGHT and units.bytes(profile.peak_live_bytes) or row == 1 and "0"
    table.insert(rows, { label or "", "│" .. table.concat(bars) })
  end
  local total = units.bytes(profile.bytes) .. " allocated"
  table.insert(rows, { "", "0" .. (" "):rep(CHART_WIDTH - #total) .. total })
  return "live heap\n" .. layout.columns(rows, "rl")
end

---@param name string
---@param run gcsim.ScriptRun
---@param top integer
---@return string
function view.render(name, run, top)
  local profile = run.profile
  local title = ("%s: %s allocated in %s, %s\n"):format(
    text.line(name),
    units.bytes(profile.bytes),
    units.several(profile.allocations, "block"),
    words.is_measured(profile) and "at most " .. units.bytes(profile.peak_live_bytes) .. " live"
      or "with the live heap "
        .. (profile.collections == 0 and "never" or "hardly")
        .. " measured"
  )
  local heading = { "allocates most", table.unpack(words.SITE_COLUMNS) }
  local sites = line_table(heading, "llrrrr", profile.sites, top, function(site)
    return site, words.site_cells(site, profile)
  end)
  if not words.is_measured(profile) then
    return title .. "\n" .. sites
  end
  local parts = { title, sites .. layout.paragraph(words.lifetimes(profile)) }
  if #profile.timeline > 1 and profile.peak_live_bytes > 0 then
    table.insert(parts, chart(profile))
  end
  local holders = words.holders(profile, run.histories)
  parts[#parts + 1] = holders[1]
    and line_table(
      { "holds most at the peak", "live", "share" },
      "lrr",
      { table.unpack(holders, 1, math.min(#holders, top, MOST_HOLDERS)) },
      top,
      function(holder)
        local share = units.percent(holder.bytes / profile.peak_live_bytes)
        return holder.line, { units.bytes(holder.bytes), share }
      end
    )
  parts[#parts + 1] = profile.leaks[1]
    and line_table({ "keeps growing: a leak?", "growth" }, "lr", profile.leaks, top, function(leak)
      return leak, { units.bytes(leak.growth_bytes) }
    end)
  local remark = words.growth(profile)
  parts[#parts + 1] = remark and layout.paragraph(remark)
  return table.concat(parts, "\n")
end

return view
