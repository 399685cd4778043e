--- The table of a comparison, for people: the columns that suit what varies, and a verdict.
local columns = require "gcsim.report.columns"
local heading = require "gcsim.run.heading"
local layout = require "gcsim.format.layout"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local comparison = {}

local COLUMNS = columns.BY_KEY

---@param list gcsim.Result[]
---@param varying string[]
---@param keys string[] Of `columns.BY_KEY`.
---@param ranking gcsim.Ranking
---@return string
local function draw(list, varying, keys, ranking)
  local rows = { tables.merge(varying) }
  for _, key in ipairs(keys) do
    table.insert(rows[1], COLUMNS[key].title)
  end
  for _, result in ipairs(list) do
    local row = tables.map(varying, function(name)
      return heading.chosen_value(result, name)
    end)
    for _, key in ipairs(result.error and {} or keys) do
      table.insert(row, COLUMNS[key].cell(result, ranking.standings[result]))
    end
    row[#row + 1] = result.too_small and "too small: " .. result.too_small:gsub("-", " ")
      or result.error and "failed: " .. result.error
    table.insert(rows, row)
  end
  local alignment = tables.map(varying, function(name)
    return math.type(list[1].options[name]) and "r" or "l"
  end)
  return layout.columns(rows, table.concat(alignment) .. ("r"):rep(#keys))
end

---@param list gcsim.Result[]
---@param varying string[]
---@param ranking gcsim.Ranking
---@return string
local function draw_to_fit(list, varying, ranking)
  local keys = columns.keys(ranking.measure, varying, list)
  local drawn = draw(list, varying, keys, ranking)
  for _, spare in ipairs(columns.view(ranking.measure, varying).spare) do
    if text.width(drawn:match("[^\n]*")) > layout.WIDTH and spare ~= ranking.measure then
      keys = tables.map(keys, function(key)
        return key ~= spare and key or nil
      end)
      drawn = draw(list, varying, keys, ranking)
    end
  end
  return drawn
end

---@param list gcsim.Result[] At least one of them has no `error`.
---@param varying string[] The options that tell the rows apart.
---@param measure string The figure to rank them by.
---@param conflicts string[] Why combinations were left out.
---@param retries integer The budget of each row.
---@return string
function comparison.render(list, varying, measure, conflicts, retries)
  local ranking = rankings.rank(list, measure)
  local footer, repeats = columns.verdict(ranking, varying), #results.succeeded(list)[1].samples
  footer[#footer + 1] = repeats > 1 and columns.method(repeats, repeats, measure) or nil
  footer[#footer + 1] = columns.taped(list)
  footer[#footer + 1] = results.is_time(measure) and columns.placed(list, varying) or nil
  footer[#footer + 1] = columns.retries(list, retries)
  footer[#footer + 1] = results.is_time(measure) and columns.too_busy(list) or nil
  footer[#footer + 1] = columns.base(list)
  footer[#footer + 1] = columns.left_out(conflicts)
  return table.concat({
    heading.of(list, varying),
    draw_to_fit(list, varying, ranking),
    footer[1] and table.concat(tables.map(footer, layout.paragraph)),
  }, "\n")
end

return comparison
