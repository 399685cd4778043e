--- The table of a comparison, for people: the columns that suit what varies, and a verdict.
local columns = require "gcsim.report.columns"
local finding = require "gcsim.report.finding"
local groups = require "gcsim.report.group"
local heading = require "gcsim.run.heading"
local layout = require "gcsim.format.layout"
local remarks = require "gcsim.report.remarks"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local comparison = {}

local COLUMNS = columns.BY_KEY

---@param group gcsim.Group
---@param varying string[]
---@param keys string[] Of `columns.BY_KEY`.
---@return string
local function draw(group, varying, keys)
  local rows = { tables.merge(varying) }
  for _, key in ipairs(keys) do
    table.insert(rows[1], COLUMNS[key].title)
  end
  for _, result in ipairs(group.results) do
    local row = tables.map(varying, function(name)
      return heading.chosen_value(result, name)
    end)
    for _, key in ipairs(result.error and {} or keys) do
      table.insert(row, COLUMNS[key].cell(result, group.standings[result], group.measure))
    end
    row[#row + 1] = result.too_small and "too small: " .. result.too_small:gsub("-", " ")
      or result.error and "failed: " .. result.error
    table.insert(rows, row)
  end
  local alignment = tables.map(varying, function(name)
    return math.type(group.results[1].options[name]) and "r" or "l"
  end)
  return layout.columns(rows, table.concat(alignment) .. ("r"):rep(#keys))
end

---@param keys string[]
---@return string[]
local function times_among(keys)
  return tables.filter(keys, function(key)
    return results.is_time(COLUMNS[key].figure or "")
  end)
end

--- Drops columns until the table fits. Repeats are made for their times, so one of those stays.
---@param group gcsim.Group
---@param varying string[]
---@return string drawn
---@return boolean hides_times
local function draw_to_fit(group, varying)
  local keys = columns.keys(group.measure, varying, group.results)
  local first_time = times_among(keys)[1]
  local kept = #group.ran[1].samples > 1 and first_time
  local drawn = draw(group, varying, keys)
  for _, spare in ipairs(columns.view(group.measure, varying).spare) do
    if
      text.width(drawn:match("[^\n]*")) > layout.WIDTH
      and spare ~= group.measure
      and spare ~= kept
    then
      keys = tables.filter(keys, function(key)
        return key ~= spare
      end)
      drawn = draw(group, varying, keys)
    end
  end
  return drawn, first_time ~= nil and not times_among(keys)[1]
end

---@param list gcsim.Result[] At least one of them has no `error`.
---@param varying string[] The options that tell the rows apart.
---@param measure string The figure to rank them by.
---@param conflicts string[] Why combinations were left out.
---@return string
function comparison.render(list, varying, measure, conflicts)
  local group = groups.new(list, measure)
  local drawn, hides_times = draw_to_fit(group, varying)
  local parts = { heading.of(list, varying), drawn }
  parts[#parts + 1] = group.sizes[2] and layout.columns(finding.by_size(group), "llrr")
  parts[#parts + 1] = list[2] and layout.paragraph(finding.of(group))
  local notes = remarks.of(group, hides_times)
  notes[#notes + 1] = remarks.left_out(conflicts)
  parts[#parts + 1] = table.concat(tables.map(notes, layout.paragraph))
  return table.concat(parts, "\n")
end

return comparison
