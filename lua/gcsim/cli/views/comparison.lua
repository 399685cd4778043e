--- The table of a comparison, for people: the columns that suit what varies, and a verdict.
local columns = require "gcsim.format.columns"
local heading = require "gcsim.format.heading"
local layout = require "gcsim.format.layout"
local rankings = require "gcsim.run.ranking"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"

local comparison = {}

local COLUMNS, VIEWS = columns.BY_KEY, columns.VIEWS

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
      return units.value(result.options[name])
    end)
    for _, key in ipairs(result.error and {} or keys) do
      table.insert(row, COLUMNS[key].cell(result, ranking.standings[result]))
    end
    row[#row + 1] = result.error and "failed: " .. result.error
    table.insert(rows, row)
  end
  local alignment = tables.map(varying, function(name)
    return math.type(list[1].options[name]) and "r" or "l"
  end)
  return layout.columns(rows, table.concat(alignment) .. ("r"):rep(#keys))
end

---@param list gcsim.Result[]
---@param varying string[]
---@param measure string
---@param ranking gcsim.Ranking
---@return string
local function draw_to_fit(list, varying, measure, ranking)
  local keys = columns.keys(measure)
  local drawn = draw(list, varying, keys, ranking)
  for _, spare in ipairs(VIEWS[measure].spare) do
    if text.columns(drawn:match("[^\n]*")) > layout.WIDTH then
      keys = tables.map(keys, function(key)
        return key ~= spare and key or nil
      end)
      drawn = draw(list, varying, keys, ranking)
    end
  end
  return drawn
end

---@param varying string[]
---@param measure string
---@param ranking gcsim.Ranking
---@return string[] sentences
local function verdict(varying, measure, ranking)
  local best, tally = assert(ranking.best), { best = 0, noise = 0, slower = 0 }
  for _, standing in pairs(ranking.standings) do
    tally[standing.verdict] = tally[standing.verdict] + 1
  end
  local winner = heading.options(best.options, varying)
  if not ranking.standings[best].ratio then
    return { ("The %s is 0 with %s, so there are no ratios."):format(VIEWS[measure].name, winner) }
  elseif tally.noise + tally.slower == 0 then
    return {}
  end
  local sentences = { ("Least %s: %s."):format(VIEWS[measure].name, winner) }
  if ranking.repeats_needed then
    local advice = "~ marks a difference that may be noise. To tell, use --repeat %d or more."
    sentences[2] = advice:format(ranking.repeats_needed)
  elseif tally.noise > 0 then
    sentences[2] = "~ marks a difference from it that is within the noise."
  end
  return sentences
end

---@param list gcsim.Result[] At least one of them has no `error`.
---@param varying string[] The options that tell the rows apart.
---@param conflicts string[] Why combinations were left out.
---@return string
function comparison.render(list, varying, conflicts)
  local measure = rankings.measure(varying)
  local ranking = rankings.rank(list, measure)
  local footer, repeats = verdict(varying, measure, ranking), #ranking.best.samples
  footer[#footer + 1] = repeats > 1 and columns.method(repeats, repeats) or nil
  footer[#footer + 1] = columns.left_out(conflicts)
  return table.concat({
    heading.of(list, varying),
    draw_to_fit(list, varying, measure, ranking),
    footer[1] and table.concat(tables.map(footer, layout.paragraph)),
  }, "\n")
end

return comparison
