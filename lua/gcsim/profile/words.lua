--- What the text and the page both say of a profile.
local findings = require "gcsim.profile.findings"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local words = {}

local MINOR_TYPE = 0.1 -- of a line's bytes: a type with less is not named

---@param profile gcsim.Profile
---@return string
local function estimate_mark(profile)
  return profile.sample > 1 and "~" or ""
end

--- Bytes that were counted by line, and so are an estimate in a sampled profile.
---@param profile gcsim.Profile
---@param bytes integer
---@return string
function words.bytes(profile, bytes)
  return estimate_mark(profile) .. units.bytes(bytes)
end

---@param site gcsim.Site
---@return string
local function lifetime(site)
  if site.objects == 0 then
    return "-"
  elseif 2 * site.surviving_bytes > site.bytes then
    return "to the end"
  end
  return site.lifetime_p50 == 0 and "brief" or units.bytes(site.lifetime_p50)
end

---@param profile gcsim.Profile
---@return string[]
function words.line_columns(profile)
  return { "type", "blocks", "bytes", "live peak", profile.step_bytes > 0 and "lifetime" or nil }
end

--- The cells under `line_columns`. The lifetime is that of the line's largest site.
---@param line gcsim.LineTotal
---@param profile gcsim.Profile
---@return string[]
function words.line_cells(line, profile)
  local types = {}
  for index, site in ipairs(line.sites) do
    types[#types + 1] = index <= 2 and site.bytes >= MINOR_TYPE * line.bytes and site.type or nil
  end
  return {
    table.concat(types, ", "),
    estimate_mark(profile) .. units.count(findings.blocks(line)),
    words.bytes(profile, line.bytes),
    profile.collections > 0 and words.bytes(profile, line.peak_live_bytes) or "-",
    profile.step_bytes > 0 and lifetime(line.sites[1]) or nil,
  }
end

---@param profile gcsim.Profile
---@return string
function words.precision(profile)
  local sentences = {}
  if profile.sample > 1 then
    local sentence = "~ marks an estimate, from one sample in every %s allocated."
    table.insert(sentences, sentence:format(units.bytes(profile.sample)))
  end
  if profile.step_bytes > 0 then
    local sentence =
      "A lifetime is a median, in bytes allocated, to within %s; brief is less than that."
    table.insert(sentences, sentence:format(units.bytes(profile.step_bytes)))
  else
    local sentence = "The live heap was measured only %s, so a peak may have been missed."
    table.insert(sentences, sentence:format(units.several(profile.collections, "time")))
  end
  return table.concat(sentences, " ")
end

--- How much the whole heap has risen, if the listed leaks do not explain it.
---@param found gcsim.Findings
---@return integer?
function words.unexplained_rise(found)
  local listed = 0
  for _, leak in ipairs(found.profile.leaks) do
    listed = listed + leak.growth_bytes
  end
  return found.counted.rise_bytes > listed and found.counted.rise_bytes or nil
end

--- What the list of leaks does not tell.
---@param found gcsim.Findings
---@return string?
function words.growth(found)
  local profile, rise = found.profile, words.unexplained_rise(found)
  local has_leaks = profile.leaks[1] ~= nil
  if not profile.leaks_judged then
    return not has_leaks
        and "There was too little to judge whether anything leaks: run the program for longer."
      or nil
  elseif rise then
    return (
      "The live heap rises by %s or more, but no %sline's bytes grow steadily. If that began late, "
      .. "run the program for longer. If lines share a constructor, raise --frames."
    ):format(words.bytes(profile, rise), has_leaks and "other " or "")
  elseif has_leaks then
    return nil
  elseif profile.sample > 1 then
    local sentence = "No line's live bytes keep growing. A leak of under %s would not show."
    return sentence:format(units.bytes(found.counted.smallest_leak_bytes))
  end
  return "No line's live bytes keep growing."
end

--- The lines by what they hold where the live heap is highest, the most first.
---@param found gcsim.Findings
---@return { line: gcsim.Line, bytes: integer }[]
function words.largest_at_peak(found)
  local timeline, peak = found.profile.timeline, 1
  for index, point in ipairs(timeline) do
    peak = point.live_bytes >= timeline[peak].live_bytes and index or peak
  end
  local parts = tables.map(found.lines, function(line)
    return line.live and line.live[peak] > 0 and { line = line, bytes = line.live[peak] } or nil
  end)
  return findings.largest_first(parts, "bytes")
end

--- What to bear in mind, because of what the program did.
---@param found gcsim.Findings
---@return string[]
function words.caveats(found)
  local caveats, stopped = {}, found.profile.stopped_bytes
  if found.counted.is_waiting then
    table.insert(
      caveats,
      "nothing was counted, since the program did all its work in the time of --after."
    )
  end
  if found.counted.lacked_memory then
    local sentence = "the profiler ran out of memory, and stopped after %s. Sampling needs less."
    table.insert(caveats, sentence:format(units.bytes(found.profile.bytes)))
  end
  if stopped > 0 then
    local sentence = "the program stopped the collector while it allocated about %s. Its garbage "
      .. "was freed all the same, but no finalizer ran, so what has one counts as live."
    table.insert(caveats, sentence:format(units.bytes(stopped)))
  end
  if found.counted.has_other_threads then
    table.insert(
      caveats,
      "other system threads used Lua's allocator too. What they allocated is not counted."
    )
  end
  return caveats
end

return words
