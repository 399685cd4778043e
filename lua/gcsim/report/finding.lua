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
local MOST_NAMED, MOST_SPANS = 2, 4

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
  if result.untimed then
    return ("%s made %s"):format(subject, units.several(stats.collections, "collection"))
  elseif stats.pauses == 0 then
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
---@param ... gcsim.Placing
---@return gcsim.Result[]
local function placed(group, ...)
  local verdicts = { ... }
  return tables.filter(group.ranking.ranked, function(result)
    return tables.contains(verdicts, group.ranking.standings[result].verdict)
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
  local ranked, same = group.ranking.ranked, placed(group, "same")
  local is_none = results.is_time(group.measure) and group.ranking.standings[ranked[1]].median == 0
  local tied = name_of(group, ranked[1])
    .. (same[1] and " and " .. name_or_count(group, same) or "")
  local is_unanimous, is_time = #same == #ranked - 1, results.is_time(group.measure)
  if is_none and is_unanimous then
    return ("no configuration had any %s to compare"):format(what)
  elseif is_none then
    local highest = figure_of(group, ranked[#ranked])
    return ("the %s ran from none at all, with %s, to %s"):format(what, tied, highest)
  elseif is_unanimous then
    return is_time and "every configuration did the same work, and none is shown to be faster"
      or ("%s is %s in every configuration"):format(what, figure_of(group, ranked[1]))
  end
  return ("%s share the least %s, %s"):format(tied, what, figure_of(group, ranked[1]))
end

---@param group gcsim.Group One that has a winner.
---@param what string
---@return string
local function of_winner(group, what)
  local ranked, close, untested =
    group.ranking.ranked, placed(group, "noise", "same"), placed(group, "untested")
  local lowest, runner_up = figure_of(group, ranked[1]), ranked[2]
  local lead = ("%s had the least %s, %s"):format(name_of(group, ranked[1]), what, lowest)
  if not results.is_time(group.measure) then
    return ("%s; the next, %s, had %s"):format(
      lead,
      name_of(group, runner_up),
      figure_of(group, runner_up)
    )
  elseif group.ranking.repeats_needed then
    local runs =
      units.several(math.min(#ranked[1].samples, #(untested[1] or close[1]).samples), "run")
    return ("%s, but %s cannot tell that from noise"):format(lead, runs)
  elseif #close == 0 then
    local ratio = units.ratio(group.ranking.standings[runner_up].ratio)
    local caveat = #group.commands > 1 and " within a command" or ""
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

--- The best in one size of heap, with those that a test has not shown to be worse.
---@param group gcsim.Group
---@param contest gcsim.Ranking
---@return string
local function leaders(group, contest)
  local options = groups.besides_size(group)
  local names = tables.distinct(contest.ranked, function(result)
    return not tables.contains({ "slower", "untested" }, contest.standings[result].verdict)
        and set_apart(groups.phrase(result, options), #options)
      or nil
  end)
  return #names > MOST_NAMED and ("%s and %d others"):format(names[1], #names - 1)
    or finding.list(names)
end

--- Who is best in which sizes, and what the largest buys over the smallest.
---@param group gcsim.Group
---@param what string
---@return string
local function of_sweep(group, what)
  local spans, clauses, caveat = {}, {}, ""
  for _, contest in ipairs(group.contests[2] and group.contests or {}) do
    local who, size = leaders(group, contest), groups.size_name(contest.ranked[1])
    if not spans[1] or spans[#spans].who ~= who then
      table.insert(spans, { who = who, from = size })
    end
    spans[#spans].to = size
    caveat = contest.repeats_needed and ", but so few runs cannot tell that from noise" or caveat
  end
  for index, span in ipairs(spans) do
    local sizes = span.from == span.to and "in " .. span.from
      or ("from %s to %s"):format(span.from, span.to)
    clauses[index] = ("%s %s%s"):format(
      span.who,
      index == 1 and "had the least " .. what .. " " or "",
      sizes
    )
  end
  if clauses[1] and #clauses <= MOST_SPANS then
    return table.concat(clauses, "; ") .. caveat
  end
  local first, last = group.sizes[1].ranked[1], group.sizes[#group.sizes].ranked[1]
  return ("the %s went from %s in a heap of %s to %s in %s"):format(
    clauses[1] and "least " .. what or what,
    figure_of(group, first),
    groups.size_name(first),
    figure_of(group, last),
    groups.size_name(last)
  )
end

---@param result gcsim.Result
---@return boolean
local function has_paused(result)
  return assert(result.stats).pauses > 0
end

---@param group gcsim.Group Of several results.
---@return string
local function of_comparison(group)
  local ranked, what = group.ranking.ranked, columns.view(group.measure).name
  if #group.ran == 0 then
    return ("all %s configurations failed"):format(units.count(#group.results))
  elseif #ranked == 0 then
    return ("no configuration measures %s"):format(what)
  elseif #ranked == 1 then
    local verb = #group.ran == 1 and "ran" or "can be ranked"
    local sentence = "only %s %s, with its %s at %s"
    return sentence:format(name_of(group, ranked[1]), verb, what, figure_of(group, ranked[1]))
  elseif group.sizes[2] and not tables.filter(ranked, has_paused)[1] then
    return "no heap was small enough to need a collection, so try smaller ones or a longer run"
  elseif group.sizes[2] then
    return of_sweep(group, what)
  end
  return (group.ranking.winner and of_winner or of_tie)(group, what)
end

--- What more memory buys: a row for each size of a sweep, after one of titles.
---@param group gcsim.Group
---@return string[][]
function finding.by_size(group)
  local has_rivals, before = group.contests[2] ~= nil, nil
  local rows = { { "heap_size", "best", columns.view(group.measure).name, "vs the size before" } }
  for _, contest in ipairs(group.sizes) do
    local best = contest.ranked[1]
    local value = contest.standings[best].median
    table.insert(rows, {
      groups.size_name(best),
      has_rivals and leaders(group, contest) or best.options.collector,
      figure_of(group, best),
      before and before > 0 and ("%+.0f%%"):format(100 * (value / before - 1)) or "-",
    })
    before = value
  end
  return rows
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
  local clause = of_comparison(group)
    .. (failed and not group.sizes[2] and failed .. " failed" or "")
  return ("On %s, %s."):format(scenario_of(first), clause)
end

return finding
