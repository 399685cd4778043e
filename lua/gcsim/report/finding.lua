--- What a group of results shows, in one sentence that claims no more than the ranking does.
local columns = require "gcsim.report.columns"
local groups = require "gcsim.report.group"
local heading = require "gcsim.run.heading"
local inputs = require "gcsim.run.input"
local results = require "gcsim.run.result"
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
---@param name string
---@param options integer How many it gives.
---@return string
local function set_apart(name, options)
  local first, rest = name:match("^(.-), (.*)$")
  return first and options > 1 and ("%s (%s)"):format(first, rest) or name
end

---@param group gcsim.Group
---@param result gcsim.Result
---@return string
local function name_of(group, result)
  return set_apart(group.names[result], #group.telling)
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

---@param group gcsim.Group
---@param verdict gcsim.Placing
---@return gcsim.Result[]
local function placed(group, verdict)
  return tables.map(group.ranked, function(result)
    return group.ranking.standings[result].verdict == verdict and result or nil
  end)
end

--- The ranked figure of a result, in words.
---@param group gcsim.Group
---@param result gcsim.Result
---@return string
local function figure_of(group, result)
  return columns.figure(group.measure, group.ranking.standings[result].median)
end

--- Why no configuration won: the least time is none at all, or several did the same.
---@param group gcsim.Group
---@param what string
---@return string
local function of_tie(group, what)
  local ranked, same = group.ranked, placed(group, "same")
  local is_none = results.is_time(group.measure) and group.ranking.standings[ranked[1]].median == 0
  local tied = name_of(group, ranked[1])
    .. (same[1] and " and " .. name_or_count(group, same) or "")
  local is_unanimous, idle = #same == #ranked - 1, finding.list(group.ranking.idle)
  if is_none and is_unanimous then
    return ("no configuration had any %s to compare"):format(what)
  elseif is_none then
    local highest = figure_of(group, ranked[#ranked])
    return ("the %s ran from none at all, with %s, to %s"):format(what, tied, highest)
  elseif is_unanimous then
    return idle and ("%s had no effect, so there is no winner"):format(idle)
      or ("%s is %s in every configuration"):format(what, figure_of(group, ranked[1]))
  end
  local least = ("the least %s, %s"):format(what, figure_of(group, ranked[1]))
  local sentence = "%s had %s, but %s did the same work, as %s had no effect on them"
  return idle
      and sentence:format(name_of(group, ranked[1]), least, name_or_count(group, same), idle)
    or ("%s share %s"):format(tied, least)
end

---@param group gcsim.Group One that has a winner.
---@param what string
---@return string
local function of_winner(group, what)
  local ranked, close, untested = group.ranked, placed(group, "noise"), placed(group, "untested")
  local lowest, runner_up = figure_of(group, ranked[1]), ranked[2]
  local lead = ("%s had the least %s, %s"):format(name_of(group, ranked[1]), what, lowest)
  if not results.is_time(group.measure) then
    return ("%s; the next, %s, had %s"):format(
      lead,
      name_of(group, runner_up),
      figure_of(group, runner_up)
    )
  elseif untested[1] then
    local runs = units.several(math.min(#ranked[1].samples, #untested[1].samples), "run")
    return ("%s, but %s cannot tell that from noise"):format(lead, runs)
  elseif #close == 0 then
    local ratio = units.ratio(group.ranking.standings[runner_up].ratio)
    local caveat = #group.origins > 1 and " within a command" or ""
    local gap = "%s; the next, %s, took %s as long, which is beyond the noise%s"
    return gap:format(lead, name_of(group, runner_up), ratio, caveat)
  elseif #close == #ranked - 1 then
    local sentence =
      "no configuration's %s stands out from the noise: the medians run from %s to %s"
    return sentence:format(what, lowest, figure_of(group, ranked[#ranked]))
  end
  local verb = #close == 1 and "is" or "are"
  return ("%s, but %s %s within the noise of it"):format(lead, name_or_count(group, close), verb)
end

--- Among sizes of heap the largest is nearly always the fastest, which is no news. What each
--- configuration needs is, unless they all need the same.
---@param group gcsim.Group
---@return string?
local function of_heap_sizes(group)
  local others = tables.map(group.telling, function(name)
    return name ~= "heap_size" and name or nil
  end)
  local function name_without_size(result)
    return groups.phrase(result, others)
  end
  local function size(result)
    return result.stats and groups.heap_size(result) or math.huge
  end
  local function before(a, b)
    return size(a) < size(b) or size(a) == size(b) and group.numbers[a] < group.numbers[b]
  end
  local needs = tables.map(tables.partition(group.results, name_without_size), function(alike)
    table.sort(alike, before)
    return alike[1]
  end)
  table.sort(needs, before)
  local ties = tables.partition(needs, size)
  -- One that was never tried in a smaller heap may not need the larger.
  local is_grid = #group.results == #needs * #tables.distinct(group.results, groups.heap_size)
  if not is_grid or #ties == 1 then
    return nil
  end
  local function who(list)
    local names = tables.map(list, function(result)
      return set_apart(name_without_size(result), #others)
    end)
    return #names > 2 and ("%s and %d others"):format(names[1], #names - 1) or finding.list(names)
  end
  local least, most = ties[1], ties[#ties]
  local fits = heading.chosen_value(least[1], "heap_size")
  local worst = size(most[1]) == math.huge and "ran in none of the sizes tried"
    or "needed " .. heading.chosen_value(most[1], "heap_size")
  return ("%s ran in a heap of %s, while %s %s"):format(who(least), fits, who(most), worst)
end

---@param group gcsim.Group Of several results.
---@return string
local function of_comparison(group)
  local ranked, what = group.ranked, columns.view(group.measure).name
  if #group.ran == 0 then
    return ("all %s configurations failed"):format(units.count(#group.results))
  elseif #ranked == 0 then
    return ("no configuration measures %s"):format(what)
  elseif #ranked == 1 then
    local verb = #group.ran == 1 and "ran" or "can be ranked"
    local sentence = "only %s %s, with %s of %s"
    return sentence:format(name_of(group, ranked[1]), verb, figure_of(group, ranked[1]), what)
  end
  return (group.ranking.winner and of_winner or of_tie)(group, what)
end

---@param group gcsim.Group
---@return string
function finding.of(group)
  local first, total, ran = group.results[1], #group.results, #group.ran
  if total == 1 then
    return first.stats and of_run(first) .. "."
      or ("The run of %s failed."):format(scenario_of(first))
  end
  local failed = ran > 0 and ran < total and "; " .. units.several(total - ran, "configuration")
  local clause = of_heap_sizes(group)
    or of_comparison(group) .. (failed and failed .. " failed" or "")
  return ("On %s, %s."):format(scenario_of(first), clause)
end

return finding
