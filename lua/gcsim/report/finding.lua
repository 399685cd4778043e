--- What a group of results shows, in one sentence that claims no more than the ranking does.
local columns = require "gcsim.format.columns"
local heading = require "gcsim.format.heading"
local inputs = require "gcsim.run.input"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local finding = {}

local time = units.time
local MOST_NAMED = 2

--- Such as "a, b and c".
---@param words string[]
---@return string
function finding.list(words)
  local last = words[#words]
  return #words > 1 and table.concat(words, ", ", 1, #words - 1) .. " and " .. last or last
end

--- A file goes by its name here; the line below the finding has its path.
---@param result gcsim.Result
---@return string
local function scenario_of(result)
  return inputs.format_of_path(result.scenario) and result.scenario:match("^.*/(.*)")
    or heading.scenario(result)
end

---@param result gcsim.Result
---@return string
local function of_run(result)
  local stats, repeats = assert(result.stats), #result.samples
  local subject = repeats == 1 and "In one run, " .. scenario_of(result)
    or ("In a typical run out of %d, %s"):format(repeats, scenario_of(result))
  if stats.pauses == 0 then
    local allocated, elapsed = units.several(stats.allocated, "object"), time(stats.elapsed_ns)
    return ("%s allocated %s in %s and never paused"):format(subject, allocated, elapsed)
  end
  local pauses = stats.pauses == 1 and "one pause of"
    or units.count(stats.pauses) .. " pauses, the longest"
  return ("%s spent %s of its %s in %s %s"):format(
    subject,
    units.percent(stats.pause_ns / math.max(stats.elapsed_ns, 1)),
    time(stats.elapsed_ns),
    pauses,
    time(stats.pause_max_ns)
  )
end

--- A name that has commas of its own is set apart.
---@param group gcsim.Group
---@param result gcsim.Result
---@return string
local function name_of(group, result)
  local first, rest = group.names[result]:match("^(.-), (.*)$")
  return first and #group.telling > 1 and ("%s (%s)"):format(first, rest) or group.names[result]
end

---@param group gcsim.Group
---@param list gcsim.Result[]
---@return string
local function name_or_count(group, list)
  if #list > MOST_NAMED or #list > 1 and #group.telling > 1 then
    return units.count(#list) .. " others"
  end
  return finding.list(tables.map(list, function(result)
    return name_of(group, result)
  end))
end

---@param group gcsim.Group In which at least two ran.
---@return string
local function of_ranking(group)
  local ran, standings, what = group.ran, group.ranking.standings, columns.VIEWS[group.measure].name
  local best, lowest = name_of(group, ran[1]), standings[ran[1]].median
  local close = tables.map(ran, function(result)
    return standings[result].verdict == "noise" and result or nil
  end)
  local highest = standings[ran[#ran]].median
  if highest == 0 then
    return ("no configuration had any %s to compare"):format(what)
  elseif lowest == 0 then
    return ("the %s ran from none at all, with %s, to %s"):format(what, best, time(highest))
  end
  local lead = ("%s had the least %s, %s"):format(best, what, time(lowest))
  if #close == 0 then
    local ratio = units.ratio(standings[ran[2]].ratio)
    local caveat = #group.commands > 1 and " within a command" or ""
    local gap = "%s; the next, %s, took %s as long, which is beyond the noise%s"
    return gap:format(lead, name_of(group, ran[2]), ratio, caveat)
  elseif group.ranking.repeats_needed then
    local runs = units.several(#ran[1].samples, "run")
    return ("%s, but %s cannot tell that from noise"):format(lead, runs)
  elseif #close == #ran - 1 then
    local range = ("%s to %s"):format(time(lowest), time(highest))
    return ("no configuration's %s stands out from the noise: the medians run from %s"):format(
      what,
      range
    )
  end
  local verb = #close == 1 and "is" or "are"
  return ("%s, but %s %s within the noise of it"):format(lead, name_or_count(group, close), verb)
end

---@param group gcsim.Group
---@return string
function finding.of(group)
  local first, total, ran = group.results[1], #group.results, #group.ran
  if total == 1 then
    return first.stats and of_run(first) .. "."
      or ("The run of %s failed."):format(scenario_of(first))
  end
  local clause = ("all %s configurations failed"):format(units.count(total))
  if ran == 1 then
    clause = ("only %s ran, with %s of %s"):format(
      name_of(group, group.ran[1]),
      time(group.ranking.standings[group.ran[1]].median),
      columns.VIEWS[group.measure].name
    )
  elseif ran > 1 then
    clause = of_ranking(group)
  end
  local failed = ran > 0 and ran < total and "; " .. units.several(total - ran, "configuration")
  return ("On %s, %s%s."):format(scenario_of(first), clause, failed and failed .. " failed" or "")
end

return finding
