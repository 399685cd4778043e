--- The part of a report that compares configurations: charts that suit what varies, and the table.
local charts = require "gcsim.report.chart"
local columns = require "gcsim.report.columns"
local document = require "gcsim.report.document"
local finding = require "gcsim.report.finding"
local groups = require "gcsim.report.group"
local heap_sizes = require "gcsim.report.heap_sizes"
local labels = require "gcsim.report.labels"
local ranking = require "gcsim.report.ranking"
local rankings = require "gcsim.run.ranking"
local remarks = require "gcsim.report.remarks"
local scrolling_table = require "gcsim.report.scrolling_table"
local series = require "gcsim.report.series"
local tables = require "gcsim.tables"
local trade_offs = require "gcsim.report.trade_offs"
local units = require "gcsim.format.units"
local utilisation = require "gcsim.report.utilisation"

local comparison = {}

local MOST_CURVES = 10 -- of utilisation, which lie close together
local LETTERS = "The column “best in” names the charts in which no other row beats this one."

---@class gcsim.TableColumn: gcsim.Heading
---@field cell fun(result: gcsim.Result, standing: gcsim.Standing?, measure: string): gcsim.Content

--- The keys of the ranking's columns, and of those for other times that some option bears on.
---@param group gcsim.Group
---@return string[]
local function figure_keys(group)
  local keys, measures =
    columns.keys(group.measure, group.varying, group.results), trade_offs.measures(group)
  tables.append(keys, measures.mark_ns and { "mark_ns", "sweep_ns", "worklist" } or {})
  tables.append(keys, measures.pause_ns and { "collections" } or {})
  return tables.unique(keys)
end

--- The columns after a row's name.
---@param group gcsim.Group
---@param letters table<gcsim.Result, string[]?>
---@return gcsim.TableColumn[]
local function columns_of(group, letters)
  local list = {}
  local function add_words(title, cell)
    table.insert(list, { title = title, words = true, cell = cell })
  end
  if next(letters) then
    add_words("best in", function(result)
      return table.concat(letters[result] or {}, "\u{A0}")
    end)
  end
  for _, key in ipairs(figure_keys(group)) do
    table.insert(list, columns.BY_KEY[key])
  end
  if #group.varying > #group.telling then
    add_words("strategy", function(result)
      return units.value(result.options.strategy)
    end)
  end
  if #groups.each(group, "file") > 1 then
    add_words("file", function(result)
      return result.file
    end)
  end
  return list
end

---@param group gcsim.Group
---@param letters table<gcsim.Result, string[]?>
---@return gcsim.Content
local function figures_table(group, letters)
  local list, winners = columns_of(group, letters), {}
  local has_rivals = not group.is_sweep or group.contests[2]
  for _, contest in ipairs(has_rivals and group.contests or {}) do
    if contest.winner then
      winners[contest.winner] = true
    end
  end
  local rows = tables.map(group.results, function(result)
    local cells = tables.map(result.error and {} or list, function(column)
      return column.cell(result, group.standings[result], group.measure)
    end)
    table.insert(cells, 1, { labels.number(group.numbers[result]), group.names[result] })
    return { cells = cells, failure = result.error, best = winners[result] }
  end)
  local headings = { { title = "configuration" }, table.unpack(list) }
  return scrolling_table.render("The figures", headings, rows)
end

---@param group gcsim.Group
---@return gcsim.Content
local function sizes_table(group)
  local cells = finding.by_size(group)
  local headings = tables.map(table.remove(cells, 1), function(title)
    return { title = title, words = title == "best" }
  end)
  local rows = tables.map(cells, function(row)
    return { cells = row }
  end)
  return scrolling_table.render("What more memory buys", headings, rows)
end

---@param group gcsim.Group
---@param taken table<string, integer> The symbols that the page has given out.
---@return gcsim.Content
function comparison.render(group, taken)
  local symbols, ranked = series.choose(group, taken), group.ranking.ranked
  local curves, figures, letters = heap_sizes.render(group, symbols), {}, {}
  if not curves and #group.ran > 1 then
    figures, letters = trade_offs.figures(group, symbols)
    local is_timed = #rankings.contenders(group.ran, "elapsed_ns") == #group.ran
    if is_timed and trade_offs.measures(group).elapsed_ns and #group.ran <= MOST_CURVES then
      table.insert(figures, utilisation.of_group(group, symbols))
    end
  end
  if not group.sizes[2] and ranked[2] and group.ranking.standings[ranked[#ranked]].median > 0 then
    table.insert(figures, 1, ranking.figure(group))
  end
  local notes = group.ran[1] and remarks.of(group) or {}
  notes[#notes + 1] = next(letters) and LETTERS
  return {
    curves,
    figures[1] ~= nil and charts.row(figures),
    group.sizes[2] ~= nil and sizes_table(group),
    figures_table(group, letters),
    #notes > 0 and document.note(table.concat(notes, " ")),
  }
end

return comparison
