--- Where a group's figures come from: what ran, and how it was measured.
local columns = require "gcsim.report.columns"
local document = require "gcsim.report.document"
local heading = require "gcsim.run.heading"
local results = require "gcsim.run.result"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local provenance = {}

local DIGITS = 8 -- of a digest, which are enough to tell two scenarios apart

--- The scenario and its parameters, and whatever else sets the group apart.
---@param group gcsim.Group
---@param differs table<string, true?>
---@return string
function provenance.title(group, differs)
  local first, amounts = group.results[1], group.work.allocated
  local parts = { heading.title(first) }
  local function add(applies, phrase)
    parts[#parts + 1] = applies and phrase or nil
  end
  add(differs.scenario, first.digest and "content " .. first.digest:sub(1, DIGITS))
  add(differs.seed, "seed " .. first.seed)
  add(differs.allocated, amounts and amounts[1] .. " allocated")
  add(differs.taped or first.taped, first.taped and "from a tape" or "as a script")
  add(differs.version, "gcsim " .. first.version)
  add(differs.machine, document.machine(first.machine))
  return table.concat(parts, " · ")
end

--- What a reader of the table must know to judge it.
---@param group gcsim.Group One in which something ran.
---@return string[] sentences
function provenance.method(group)
  local fewest, most, verdicts = math.maxinteger, 0, {}
  for _, result in ipairs(group.ran) do
    fewest, most = math.min(fewest, #result.samples), math.max(most, #result.samples)
  end
  for _, standing in pairs(group.ranking.standings) do
    verdicts[standing.verdict] = standing.ratio
  end
  local sentences =
    { most > 1 and columns.method(fewest, most, group.measure) or "Each time is from one run." }
  if verdicts.noise or verdicts.untested then
    local needed = group.ranking.repeats_needed
    sentences[2] = "~ marks a difference from the best that may be noise."
      .. (needed and (" To tell, use gcsim compare with --repeat %d or more."):format(needed) or "")
  end
  sentences[#sentences + 1] = verdicts.same and "= marks a row that did as the best one did."
  sentences[#sentences + 1] = columns.base(group.results)
  sentences[#sentences + 1] = results.is_time(group.measure) and columns.too_busy(group.results)
    or nil
  if #group.origins > 1 then
    local caveat = "These results come from %s, whose runs did not take turns. What changed on the "
      .. "machine between them, or from one such machine to another, is not in the spread."
    table.insert(sentences, caveat:format(units.several(#group.origins, "command")))
  end
  return sentences
end

---@param group gcsim.Group
---@return string[]
function provenance.commands(group)
  return tables.distinct(group.results, function(result)
    return result.command
  end)
end

---@param group gcsim.Group
---@return string[]
function provenance.files(group)
  return tables.distinct(group.results, function(result)
    return result.file
  end)
end

return provenance
