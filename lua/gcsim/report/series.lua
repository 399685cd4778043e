--- The symbols of a page. Each stands for one value of an option, such as a collector, in every
--- chart of every section.
local charts = require "gcsim.report.chart"
local groups = require "gcsim.report.group"
local tables = require "gcsim.tables"

local series = {}

---@class gcsim.Symbols
---@field option? string The option that they show. Without one, every result is a plain dot.
---@field of table<gcsim.Result, integer?> The series of each result.
---@field names string[] Of the values in this group.
---@field taken table<string, integer> The series of each name on the page.
local Symbols = {}
Symbols.__index = Symbols

--- Adds the symbols to a chart's legend.
---@param chart gcsim.Chart
function Symbols:explain(chart)
  for _, name in ipairs(self.names) do
    chart:key(charts.symbol(self.taken[name]), name)
  end
end

--- The first option that varies chooses the symbol, if the page has enough of them left. The size
--- of the heap has an axis instead, and strategies alone need none: their one chart names each.
---@param group gcsim.Group
---@param taken table<string, integer> Shared by the groups of a page.
---@return gcsim.Symbols
function series.choose(group, taken)
  local option = group.telling[group.telling[1] == "heap_size" and 2 or 1]
  local function name_of(result)
    return option and groups.phrase(result, { option })
  end
  local names, used = tables.distinct(group.results, name_of), #tables.keys(taken)
  local new = tables.filter(names, function(name)
    return not taken[name]
  end)
  local only_strategies = option == "strategy" and #group.telling == 1
  if only_strategies or used + #new > charts.MOST_SERIES then
    return setmetatable({ of = {}, names = {}, taken = taken }, Symbols)
  end
  for index, name in ipairs(new) do
    taken[name] = used + index
  end
  local of = {}
  for _, result in ipairs(group.results) do
    of[result] = taken[name_of(result)]
  end
  return setmetatable({ option = option, of = of, names = names, taken = taken }, Symbols)
end

return series
