--- The report: results as one page. Each group of them is a section that opens with its finding and
--- ends with how to reproduce it.
local charts = require "gcsim.report.chart"
local comparison = require "gcsim.report.comparison"
local document = require "gcsim.report.document"
local finding = require "gcsim.report.finding"
local groups = require "gcsim.report.group"
local heading = require "gcsim.run.heading"
local labels = require "gcsim.report.labels"
local page = require "gcsim.format.page"
local remarks = require "gcsim.report.remarks"
local run = require "gcsim.report.run"
local space = require "gcsim.report.space"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local report = {}

local element = page.element

local MOST_RUNS_CHARTED = 20 -- each may take half a megabyte
local DIGITS = 8 -- of a digest, which are enough to tell two scenarios apart

--- What the sections of a page share.
---@class gcsim.PageState
---@field runs integer The single runs so far.
---@field symbols table<string, integer> The series of each name that has a symbol.

--- The scenario and its parameters, and whatever else sets the group apart.
---@param group gcsim.Group
---@param differs table<string, true?>
---@return string
local function title_of(group, differs)
  local first, work = group.results[1], assert(group.work)
  local parts = { heading.title(first) }
  local function add(applies, phrase)
    parts[#parts + 1] = applies and phrase or nil
  end
  add(differs.scenario, first.digest and "content " .. first.digest:sub(1, DIGITS))
  add(differs.seed, "seed " .. first.seed)
  add(differs.allocated, work.allocated and work.allocated[1] .. " allocated")
  add(differs.taped or first.taped, first.taped and "from a tape" or "as a script")
  add(differs.heaps, work.heaps)
  add(differs.version, "gcsim " .. first.version)
  add(differs.machine, document.machine(first.machine))
  return table.concat(parts, " · ")
end

---@param result gcsim.Result
---@param state gcsim.PageState
---@return gcsim.Content
local function one_run(result, state)
  if result.error then
    local map = result.space_map ~= nil and charts.row { space.figure(result) }
    return { element("p", { class = "failed", result.error }), map }
  elseif result.untimed then
    return document.note("This run only counted. For its charts, use gcsim run.")
  end
  state.runs = state.runs + 1
  local limit = ("A page has charts for its first %d single runs only."):format(MOST_RUNS_CHARTED)
  return {
    run.figures(result),
    state.runs <= MOST_RUNS_CHARTED and run.charts(result) or document.note(limit),
  }
end

--- A result that was its command's only one keeps the charts that it had alone.
---@param group gcsim.Group
---@param state gcsim.PageState
---@return gcsim.Content
local function several_runs(group, state)
  local compared = comparison.render(group, state.symbols)
  local alone = tables.map(group.commands, function(made)
    local result = made[1]
    if #made == 1 and (result.stats or result.space_map) then
      local name = { labels.number(group.numbers[result]), group.names[result] }
      return { element("h3", { class = "alone", name }), one_run(result, state) }
    end
  end)
  return { compared, alone }
end

--- The top of a page of several groups, which lists their findings.
---@param list gcsim.Group[]
---@return gcsim.Markup
local function overview(list)
  local differs, reasons = groups.differences(list)
  local sentence = "These results are %s, judged apart because they differ in %s."
  local entries = {}
  for index, group in ipairs(list) do
    local link = element("a", { href = "#group-" .. index, title_of(group, differs) })
    entries[index] = element("li", { link, element("p", { finding.of(group) }) })
  end
  return element("header", {
    element("h1", { sentence:format(units.several(#list, "experiment"), finding.list(reasons)) }),
    element("ol", { class = "overview", entries }),
  })
end

---@param results gcsim.Result[] At least one.
---@param conflicts string[] Why combinations were left out.
---@return string html
function report.render(results, conflicts)
  local list, state = groups.split(results), { runs = 0, symbols = {} }
  local differs, sections = groups.differences(list), {}
  for index, group in ipairs(list) do
    local first = group.results[1]
    sections[index] = document.section({
      finding = finding.of(group),
      subject = title_of(group, differs),
      options = heading.shared_options(group.results, group.varying),
      content = {
        #group.results == 1 and one_run(first, state) or several_runs(group, state),
        #conflicts > 0 and document.note(assert(remarks.left_out(conflicts))),
      },
      commands = groups.each(group, "command"),
      version = first.version,
      machine = first.machine,
      files = groups.each(group, "file"),
    }, #list > 1 and "group-" .. index or nil)
  end
  local title = table.concat(tables.distinct(results, heading.scenario), ", ")
  return document.render(title, { #list > 1 and overview(list), sections })
end

return report
