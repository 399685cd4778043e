--- Groups the results whose times can be compared, and names and ranks those of each group.
local configurations = require "gcsim.run.configuration"
local heading = require "gcsim.run.heading"
local json = require "gcsim.format.json"
local origins = require "gcsim.report.origin"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"

local groups = {}

---@class gcsim.Group
---@field origins gcsim.Origin[] The commands that made them.
---@field work table What they all ran.
---@field results gcsim.Result[] In the order of their coming.
---@field ran gcsim.Result[] Those without `error`.
---@field ranked gcsim.Result[] Those that have the ranked figure, the best first.
---@field varying string[] The options in which they differ.
---@field telling string[] Those of them that a name needs.
---@field numbers table<gcsim.Result, integer> Their places in `results`.
---@field names table<gcsim.Result, string>
---@field measure string
---@field ranking gcsim.Ranking

---@param list gcsim.Result[]
---@param names string[]
---@return integer
local function count_choices(list, names)
  return #tables.distinct(list, function(result)
    return heading.options(result.options, names)
  end)
end

--- Such as "copying, threshold 1,000". A collector and a strategy need no introduction.
---@param result gcsim.Result
---@param names string[]
---@return string
function groups.phrase(result, names)
  local phrases = tables.map(names, function(name)
    local bare = name == "collector" or name == "strategy"
    return bare and heading.chosen_value(result, name) or heading.choice(result, { name })
  end)
  return table.concat(phrases, ", ")
end

---@param result gcsim.Result
---@return integer? bytes Nil for a heap without a size.
function groups.heap_size(result)
  return math.tointeger(result.options.heap_size or math.huge)
end

--- Results that would have one name get their numbers too, as in "stack #2".
---@param group gcsim.Group
local function name_results(group)
  local function phrase(result)
    return groups.phrase(result, group.telling)
  end
  for _, alike in ipairs(tables.partition(group.results, phrase)) do
    local name = phrase(alike[1])
    for _, result in ipairs(alike) do
      local numbered = ("%s #%d"):format(name == "" and "result" or name, group.numbers[result])
      group.names[result] = #alike > 1 and numbered or name
    end
  end
end

---@param list gcsim.Result[]
---@return string[] varying
---@return string[] telling
local function differing_options(list)
  local all = {}
  for _, result in ipairs(list) do
    all = tables.merge(all, result.options)
  end
  local varying = tables.map(tables.keys(all, configurations.ORDER), function(name)
    return count_choices(list, { name }) > 1 and name or nil
  end)
  -- Some collectors bring their own strategy, which then tells no two results apart.
  local implied = count_choices(list, { "collector", "strategy" })
    == count_choices(list, { "collector" })
  return varying,
    tables.map(varying, function(name)
      return not (name == "strategy" and implied) and name or nil
    end)
end

--- The figure that `--rank` chose, if it chose one for them all.
---@param list gcsim.Result[]
---@param varying string[]
---@return string
local function measure_of(list, varying)
  local chosen = tables.distinct(list, function(result)
    return result.rank or ""
  end)
  return #chosen == 1 and list[1].rank
    or varying[1] and rankings.measure(varying, list)
    or "pause_ns"
end

---@param commands gcsim.Origin[]
---@return gcsim.Group
local function analyse(commands)
  local list, numbers = {}, {}
  for _, origin in ipairs(commands) do
    tables.append(list, origin.results)
  end
  for number, result in ipairs(list) do
    numbers[result] = number
  end
  local varying, telling = differing_options(list)
  local measure = measure_of(list, varying)
  local ranking = rankings.rank(list, measure)
  local ranked = tables.map(list, function(result)
    return ranking.standings[result] and result
  end)
  table.sort(ranked, function(a, b)
    local first, second = ranking.standings[a].median, ranking.standings[b].median
    return first < second or first == second and numbers[a] < numbers[b]
  end)
  local group = {
    origins = commands,
    work = commands[1].work,
    results = list,
    ran = results.succeeded(list),
    ranked = ranked,
    varying = varying,
    telling = telling,
    numbers = numbers,
    names = {},
    measure = measure,
    ranking = ranking,
  }
  name_results(group)
  return group
end

---@param list gcsim.Result[]
---@return gcsim.Group[]
function groups.split(list)
  return tables.map(origins.by_work(origins.of(list)), analyse)
end

--- What keeps groups apart: the fields of their work, and the names of those in a sentence.
---@param list gcsim.Group[]
---@return table<string, true?> fields
---@return string[] names
function groups.differences(list)
  local function count(without)
    return #tables.distinct(list, function(group)
      return json.encode(without(group.work))
    end)
  end
  local fields = {}
  local names = tables.map(origins.WORK, function(field)
    local name = field[1]
    local differs = count(function(work)
      return work[name]
    end) > 1
    -- Different work allocates differently, so that is a reason only where nothing else is.
    if name == "allocated" then
      differs = count(function(work)
        return tables.merge(work, { allocated = false })
      end) < #list
    end
    fields[name] = differs or nil
    return differs and field[2] or nil
  end)
  return fields, names
end

return groups
