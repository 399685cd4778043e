--- The settings that `gcsim tune` tried, and its advice.
local layout = require "gcsim.format.layout"
local statistics = require "gcsim.run.statistics"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local tuning = require "gcsim.profile.tuning"
local units = require "gcsim.format.units"

local view = {}

local SHORTEST_TIMED_NS = 20000000
local WIDEST_SPREAD = 0.1 -- of the typical setting's times
local MUCH_SMALLER = 0.85
local WIDEST_LABEL = 45
local SIZE_NAMES = { peak_bytes = "peak", process_peak_bytes = "peak as a process" }

--- A setting, short enough for a table. In Lua 5.5 each parameter takes a call of its own.
---@param setting string
---@return string
function view.label(setting)
  local short, count = setting:gsub('; collectgarbage%("param", "(%a+)", (%d+)%)', ", %1 %2")
  if count > 0 then
    short = short:gsub('^collectgarbage%("(%a+)"%)', "%1")
  end
  return text.shorten(text.line(short), WIDEST_LABEL)
end

---@param own gcsim.OwnSetting
---@return string
function view.own_setting(own)
  local sentence = "the program sets the collector itself, at %s. That is the default here, with "
    .. "runs of its own, and the other settings take its place."
  return sentence:format(text.line(table.concat(own.places, ", ")))
end

---@param value number
---@param default number
---@return string
local function change(value, default)
  local percent = math.floor((value / math.max(default, 1) - 1) * 100 + 0.5)
  return percent == 0 and "0%" or ("%+d%%"):format(percent)
end

---@param row gcsim.Tuned
---@param default gcsim.Tuned
---@return string[]
local function cells_of(row, default)
  if row.error then
    return { view.label(row.setting), row.error }
  end
  local function against(figure)
    return row == default and "default"
      or default.error and ""
      or change(row[figure], default[figure])
  end
  return {
    view.label(row.setting),
    units.time(row.cpu_ns),
    #row.samples.cpu_ns > 1 and "±" .. units.percent(statistics.spread(row.samples.cpu_ns)) or "-",
    against("cpu_ns"),
    units.bytes(row.peak_bytes),
    against("peak_bytes"),
    units.bytes(row.process_peak_bytes),
    row.recommended and "chosen" or row.fits and "" or "too big",
  }
end

---@param row gcsim.Tuned
---@param default gcsim.Tuned
---@param size string The figure for its memory.
---@return string
local function against_default(row, default, size)
  if default.error then
    return "The default failed."
  end
  local times, usual = row.samples.cpu_ns, default.samples.cpu_ns
  local differs = statistics.is_slower(times, usual, 2) or statistics.is_slower(usual, times, 2)
  local is_no_better = default.fits and not differs and row[size] >= default[size]
  return ("Against the default its %s is %s, and its time %s%s%s."):format(
    SIZE_NAMES[size],
    change(row[size], default[size]),
    change(row.cpu_ns, default.cpu_ns),
    differs and "" or ", which is within the noise",
    is_no_better and ": no setting is clearly better than the default" or ""
  )
end

--- What to say when nothing is recommended.
---@param rows gcsim.Tuned[]
---@param max_heap? number
---@return string
function view.nothing_fits(rows, max_heap)
  local peaks = tables.map(rows, function(row)
    return not row.error and row.peak_bytes or nil
  end)
  if not (peaks[1] and max_heap) then
    return "every setting failed"
  end
  local sentence = "no setting fits in %s: the lowest peak is %s. gcsim profile shows what is live."
  return sentence:format(units.bytes(max_heap), units.bytes((statistics.range(peaks))))
end

--- The best bargain among the settings that are much smaller than the chosen one, and slower.
---@param rows gcsim.Tuned[]
---@param chosen gcsim.Tuned
---@param size string
---@return string
local function bargain(rows, chosen, size)
  local best
  for _, row in ipairs(rows) do
    local is_cheaper = not best or 1.0 * row.cpu_ns * row[size] < 1.0 * best.cpu_ns * best[size]
    best = row.fits and row[size] < MUCH_SMALLER * chosen[size] and is_cheaper and row or best
  end
  if not best or rows[1].error then
    return ""
  end
  return ("If memory matters more, %s changes the %s by %s and the time by %s. "):format(
    best.setting,
    SIZE_NAMES[size],
    change(best[size], rows[1][size]),
    change(best.cpu_ns, rows[1].cpu_ns)
  )
end

--- Lua skips a #! line only if it is the first.
---@param places? string[] Where the program sets the collector itself.
---@return string
local function where_to_put(places)
  if not places then
    return "paste it at the top of the program, below any #! line"
  end
  local others = table.concat(places, ", ", 2)
  local removal = places[2] and ("stop setting the collector at %s, and "):format(others) or ""
  return ("%sput it in place of the call at %s"):format(removal, places[1])
end

---@param rows gcsim.Tuned[]
---@param chosen gcsim.Tuned
---@param max_heap? number
---@return string
local function advice(rows, chosen, max_heap)
  local size = tuning.size_figure(rows)
  local default, alternative = rows[1], bargain(rows, chosen, size)
  local rule = max_heap and "the fastest that fits in " .. units.bytes(max_heap)
    or default.error and "the smallest"
    or "the smallest that is no slower than the default"
  if chosen ~= default then
    local sentence = "The line below is %s. %s %sTo use it, %s:"
    local comparison = against_default(chosen, default, size)
    return sentence:format(rule, comparison, alternative, where_to_put(default.replaces))
  end
  local sentence = max_heap and ("The default is %s."):format(rule)
    or "No setting is better than the default, which is the smallest for its speed."
  local origin = default.replaces and "The program already has" or "The command lua starts with"
  return ("%s %s%s:"):format(sentence, alternative, origin)
end

--- What makes the advice less sure.
---@param rows gcsim.Tuned[]
---@param first gcsim.TrialOutcome
---@return string[]
function view.caveats(rows, first)
  local spread = statistics.median(tables.map(rows, function(row)
    return row.error and 0 or statistics.spread(row.samples.cpu_ns)
  end))
  local caveats = {}
  local function add(applies, sentence, detail)
    caveats[#caveats + 1] = applies and sentence:format(detail) or nil
  end
  add(
    tuning.size_figure(rows) ~= "peak_bytes",
    "most of the process's memory is not Lua's, and may be a C library's. So the advice compares "
      .. "the peaks of the process, but --max-heap limits only Lua's."
  )
  add(
    first.status ~= 0,
    "the program ends with status %d. If that is a failure, these are the figures of a failed run.",
    first.status
  )
  add(
    first.cpu_ns < SHORTEST_TIMED_NS,
    "a run takes only %s, so its time is mostly noise. Give the program more work.",
    units.time(first.cpu_ns)
  )
  add(
    first.cpu_ns >= SHORTEST_TIMED_NS and spread > WIDEST_SPREAD,
    "times vary by ±%s from run to run, so the choice may be chance. Try a quieter machine, or a "
      .. "higher --repeat.",
    units.percent(spread)
  )
  return caveats
end

---@param rows gcsim.Tuned[]
---@param repeats integer
---@return string
function view.table(rows, repeats)
  local lines = tables.map(rows, function(row)
    return cells_of(row, rows[1])
  end)
  table.insert(
    lines,
    1,
    { "setting", "cpu time", "spread", "change", "peak", "change", "process", "" }
  )
  local legend =
    "Of %s each: the median time, and the highest peak of Lua's memory and of the process."
  return layout.columns(lines, "lrrrrrrl")
    .. layout.paragraph(legend:format(units.several(repeats, "run")))
end

--- It ends with the line to paste.
---@param rows gcsim.Tuned[]
---@param chosen gcsim.Tuned
---@param max_heap? number
---@return string
function view.advice(rows, chosen, max_heap)
  return layout.paragraph(advice(rows, chosen, max_heap)) .. "\n" .. chosen.setting .. "\n"
end

return view
