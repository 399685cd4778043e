--- Groups the results that can be compared, and names and ranks those of each group.
local configurations = require "gcsim.run.configuration"
local heading = require "gcsim.run.heading"
local json = require "gcsim.format.json"
local origins = require "gcsim.report.origin"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"

local groups = {}

---@class gcsim.Group
---@field commands gcsim.Result[][] The results of each command.
---@field work? table What they all ran, in a report.
---@field results gcsim.Result[] In the order of their coming.
---@field ran gcsim.Result[] Those without `error`.
---@field aside gcsim.Result[] Those that it would be unfair to rank.
---@field varying string[] The options in which they differ.
---@field telling string[] Those of them that a name needs.
---@field numbers table<gcsim.Result, integer> Their places in `results`.
---@field names table<gcsim.Result, string>
---@field measure string
---@field ranking gcsim.Ranking Of them all.
---@field is_sweep boolean Whether some configuration ran in several sizes of heap.
---@field sizes gcsim.Ranking[] In a sweep, one for each size in which a contender ran, ascending.
---@field contests gcsim.Ranking[] Those, if some size has rivals; or else the one of them all.
---@field standings table<gcsim.Result, gcsim.Standing?> Each in its contest.

---@param list gcsim.Result[]
---@param names string[]
---@return integer
local function count_choices(list, names)
  return #tables.distinct(list, function(result)
    return heading.choice(result, names)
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

--- The options that tell configurations apart, whatever their heap.
---@param group gcsim.Group
---@return string[]
function groups.besides_size(group)
  return tables.filter(group.telling, function(name)
    return name ~= "heap_size"
  end)
end

---@param result gcsim.Result
---@return string
function groups.size_name(result)
  return traits.has_heap_size(result.options) and heading.chosen_value(result, "heap_size")
    or "no limit"
end

--- The largest heap is nearly always the best, which is no news. So each size is its own contest.
---@param group gcsim.Group
local function rank_by_size(group)
  local configurations_run = count_choices(group.results, groups.besides_size(group))
  group.is_sweep = #tables.distinct(group.results, groups.size_name) > 1
    and count_choices(group.results, group.telling) > configurations_run
  local contenders = group.is_sweep and rankings.contenders(group.results, group.measure) or {}
  local ascending = tables.sorted_by(contenders, function(result)
    return groups.heap_size(result) or math.huge
  end)
  group.sizes = tables.map(tables.partition(ascending, groups.size_name), function(rivals)
    return rankings.rank(rivals, group.measure)
  end)
  group.contests = group.sizes[1] and configurations_run > 1 and group.sizes or { group.ranking }
  for _, contest in ipairs(group.contests) do
    group.standings = tables.merge(group.standings, contest.standings)
  end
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
  local varying = tables.filter(tables.keys(all, configurations.ORDER), function(name)
    return count_choices(list, { name }) > 1
  end)
  -- Some collectors bring their own strategy, which then tells no two results apart.
  local implied = count_choices(list, { "collector", "strategy" })
    == count_choices(list, { "collector" })
  return varying,
    tables.filter(varying, function(name)
      return not (name == "strategy" and implied)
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

---@param list gcsim.Result[] Of the same work.
---@param measure? string By default the figure that suits what varies.
---@return gcsim.Group
function groups.new(list, measure)
  local varying, telling = differing_options(list)
  measure = measure or measure_of(list, telling)
  local group = {
    commands = tables.partition(list, origins.command_of),
    results = list,
    ran = results.succeeded(list),
    aside = select(2, rankings.contenders(list, measure)),
    varying = varying,
    telling = telling,
    numbers = {},
    names = {},
    measure = measure,
    ranking = rankings.rank(list, measure),
    standings = {},
  }
  for number, result in ipairs(list) do
    group.numbers[result] = number
  end
  name_results(group)
  rank_by_size(group)
  return group
end

---@param list gcsim.Result[]
---@return gcsim.Group[]
function groups.split(list)
  return tables.map(origins.by_work(list), function(alike)
    local together = {}
    for _, origin in ipairs(alike) do
      tables.append(together, origin.results)
    end
    return tables.merge(groups.new(together), { work = alike[1].work })
  end)
end

--- Each value that a field has among a group's results.
---@param group gcsim.Group
---@param field "command"|"file"
---@return string[]
function groups.each(group, field)
  return tables.distinct(group.results, function(result)
    return result[field]
  end)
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
