--- Groups the results whose times can be compared: the same work on the same kind of machine.
local configurations = require "gcsim.run.configuration"
local heading = require "gcsim.format.heading"
local json = require "gcsim.format.json"
local rankings = require "gcsim.run.ranking"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local groups = {}

--- The fields that all results of a group share, and their names in a sentence.
local SHARED = {
  { "scenario", "scenario" },
  { "params", "parameters" },
  { "seed", "seed" },
  { "machine", "machine" },
  { "version", "version of gcsim" },
}

---@class gcsim.Group
---@field results gcsim.Result[] In the order of their coming.
---@field ran gcsim.Result[] Those without `error`, the fastest first.
---@field varying string[] The options in which they differ.
---@field telling string[] Those of them that a name needs.
---@field names table<gcsim.Result, string>
---@field twins table<gcsim.Result, string> Such as "#2", for those with equal options.
---@field commands string[] Those that made them.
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
    return bare and units.value(result.options[name]) or heading.options(result.options, { name })
  end)
  return table.concat(phrases, ", ")
end

---@param group gcsim.Group
local function name_results(group)
  local counts, numbers = {}, {}
  for _, result in ipairs(group.results) do
    local name = groups.phrase(result, group.telling)
    counts[name] = (counts[name] or 0) + 1
    group.names[result], numbers[result] = name, counts[name]
  end
  for result, name in pairs(group.names) do
    if counts[name] > 1 then
      group.twins[result] = "#" .. numbers[result]
      group.names[result] = (name == "" and "result" or name) .. " " .. group.twins[result]
    end
  end
end

---@param list gcsim.Result[]
---@return gcsim.Group
local function analyse(list)
  local varying = tables.map(tables.keys(list[1].options, configurations.ORDER), function(name)
    return count_choices(list, { name }) > 1 and name or nil
  end)
  -- Some collectors bring their own strategy, which then tells no two results apart.
  local implied = count_choices(list, { "collector", "strategy" })
    == count_choices(list, { "collector" })
  local telling = tables.map(varying, function(name)
    return not (name == "strategy" and implied) and name or nil
  end)
  local measure = varying[1] and rankings.measure(varying) or "pause_ns"
  local ranking, position = rankings.rank(list, measure), {}
  local ran = results.succeeded(list)
  for index, result in ipairs(ran) do
    position[result] = index
  end
  table.sort(ran, function(a, b)
    local first, second = ranking.standings[a].median, ranking.standings[b].median
    return first < second or first == second and position[a] < position[b]
  end)
  local group = {
    results = list,
    ran = ran,
    varying = varying,
    telling = telling,
    names = {},
    twins = {},
    commands = tables.distinct(list, function(result)
      return result.command
    end),
    measure = measure,
    ranking = ranking,
  }
  name_results(group)
  return group
end

--- A result that comes twice, as from a file named twice, counts once.
---@param list gcsim.Result[]
---@return gcsim.Group[]
function groups.split(list)
  local lists, by_key, seen = {}, {}, {}
  for _, result in ipairs(list) do
    local key = json.encode(tables.map(SHARED, function(field)
      return result[field[1]]
    end))
    local identity = key .. json.encode { result.options, result.samples or result.error }
    if not by_key[key] then
      by_key[key] = {}
      table.insert(lists, by_key[key])
    end
    if not seen[identity] then
      seen[identity] = true
      table.insert(by_key[key], result)
    end
  end
  return tables.map(lists, analyse)
end

--- What keeps groups apart: the fields, and their names in a sentence.
---@param list gcsim.Group[]
---@return table<string, true?> fields
---@return string[] names
function groups.differences(list)
  local firsts, fields = tables.map(list, function(group)
    return group.results[1]
  end), {}
  local names = tables.map(SHARED, function(field)
    local values = tables.distinct(firsts, function(result)
      return json.encode(result[field[1]])
    end)
    fields[field[1]] = #values > 1 or nil
    return #values > 1 and field[2] or nil
  end)
  return fields, names
end

return groups
