--- What a reader of a table must know to judge it, in the terminal and in a report.
local columns = require "gcsim.report.columns"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"

local remarks = {}

local COST = "The tracing cost is the work of all pauses, counted in objects traced. It includes "
  .. "edges, bytes moved and remembered slots, but not what allocators and barriers do in between."
local PLACED = "With a heap_size, moving bytes takes no time, and much of the elapsed time is the "
  .. "simulator's. Pauses leave out what allocators and barriers do in between."
local NO_ROOM = "The table has no room for times. To see them too, give --repeat 5."
local FALLBACKS = "A cycle “fell back” if it ran out of room, and ended in one full pause."

--- Says so if half of some row's runs were disturbed, since a median withstands only fewer.
---@param list gcsim.Result[]
---@return string?
function remarks.too_busy(list)
  local spoiled = tables.filter(results.succeeded(list), function(result)
    return #result.samples > 1 and 2 * (result.disturbed or 0) >= #result.samples
  end)
  return spoiled[1]
    and (
      "The machine was too busy, or the scenario waits: in %s, half the runs or more lost time. "
      .. "Try later, raise --retries, or rank by a counter, as with --rank marked."
    ):format(units.several(#spoiled, "row"))
end

---@param result gcsim.Result
---@return string?
function remarks.taped(result)
  return result.taped and "The scenario was replayed from a tape, so no time is the script's."
    or nil
end

--- What the multiples in a table are multiples of.
---@param list gcsim.Result[]
---@return string?
function remarks.base(list)
  local bases = tables.distinct(list, function(result)
    return result.base_heap and units.exact_bytes(result.base_heap)
  end)
  local sentence = "A heap of 1x is %s, the least that a perfect compactor needs."
  return bases[1] and sentence:format(table.concat(bases, " or "))
end

---@param conflicts string[] Why something has no row.
---@return string?
function remarks.left_out(conflicts)
  return conflicts[1] and ("Left out: %s."):format(table.concat(conflicts, "; "))
end

--- What the marks in the column "vs best" mean.
---@param group gcsim.Group
---@return string[]
local function of_ranking(group)
  local verdicts, needed = {}, nil
  for _, ranking in ipairs(group.contests) do
    needed = ranking.repeats_needed and math.max(needed or 0, ranking.repeats_needed) or needed
    for _, standing in pairs(ranking.standings) do
      verdicts[standing.verdict] = verdicts[standing.verdict] or standing.ratio
    end
  end
  local sentences, is_time = {}, results.is_time(group.measure)
  local function add(applies, sentence)
    sentences[#sentences + 1] = applies and sentence or nil
  end
  add(group.contests[2], "Each row is compared with the best in its size of heap.")
  add(verdicts.noise or verdicts.untested, "~ marks a difference from the best that may be noise.")
  add(
    is_time and verdicts.same,
    "= marks a row that did the same work as the best: their counters are equal."
  )
  add(needed, ("To tell a difference from noise, use --repeat %s or more."):format(needed))
  if group.aside[1] then
    local sentence = "%s is not ranked: it does most of its work between the pauses, in changes of "
      .. "counts, which the ranked figure leaves out."
    add(true, sentence:format(group.aside[1].options.collector))
  end
  return sentences
end

--- How the times came about.
---@param group gcsim.Group
---@return string[]
local function of_times(group)
  local fewest, most, retries = math.maxinteger, 0, 0
  for _, result in ipairs(group.ran) do
    if not result.untimed then
      fewest, most = math.min(fewest, #result.samples), math.max(most, #result.samples)
      retries = retries + (result.retries or 0)
    end
  end
  if most == 0 then
    return { "Nothing was timed. To see times too, give --repeat." }
  end
  local is_time = results.is_time(group.measure)
  local spread = ", and the spread is half the range of "
    .. (most < 10 and "those" or "the middle 80%")
  local runs = fewest < most and fewest .. " to " .. most or most
  local sentences = {
    most == 1 and "Each time is from one run."
      or ("Times are medians of %s runs%s."):format(runs, is_time and spread or ""),
  }
  sentences[#sentences + 1] = remarks.taped(group.ran[1])
  sentences[#sentences + 1] = group.measure ~= "mark_ns" and traits.are_placed(group.ran) and PLACED
    or nil
  sentences[#sentences + 1] = retries > 0
      and ("Preempted runs were run again, %d in all."):format(retries)
    or nil
  sentences[#sentences + 1] = is_time and remarks.too_busy(group.results) or nil
  if #group.commands > 1 then
    local caveat = "These results come from %s, whose runs did not take turns. What changed on the "
      .. "machine between them, or from one such machine to another, is not in the spread."
    table.insert(sentences, caveat:format(units.several(#group.commands, "command")))
  end
  return sentences
end

---@param group gcsim.Group One in which something ran.
---@param hides_times? boolean Whether the table had no room for the times that were measured.
---@return string[] sentences
function remarks.of(group, hides_times)
  local sentences = of_ranking(group)
  sentences[#sentences + 1] = group.measure == "tracing_cost" and COST or nil
  sentences[#sentences + 1] = columns.any_has(group.ran, "fallbacks", 1) and FALLBACKS or nil
  tables.append(sentences, hides_times and { NO_ROOM } or of_times(group))
  sentences[#sentences + 1] = remarks.base(group.results)
  return sentences
end

return remarks
