--- What the terminal and the page both say of a profile.
local findings = require "gcsim.profile.findings"
local leaks = require "gcsim.profile.leaks"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local words = {}

local FEWEST_SAMPLES = 8 -- to tell a leak by

words.SITE_COLUMNS = { "type", "objects", "bytes", "live peak", "median lifetime" }

--- Whether collections could be forced during most of the run.
---@param profile gcsim.Profile
---@return boolean
function words.is_measured(profile)
  return profile.collections > 0
    and 2 * profile.stopped_bytes <= profile.bytes
    and 2 * profile.hooked_allocations <= profile.allocations
end

---@param site gcsim.Site
---@param profile gcsim.Profile
---@return string
local function lifetime(site, profile)
  if site.objects == 0 or not words.is_measured(profile) then
    return "-"
  elseif 2 * site.surviving_bytes > site.bytes then
    return "to the end"
  end
  return site.lifetime_p50 == 0 and "brief" or units.bytes(site.lifetime_p50)
end

--- The cells under `SITE_COLUMNS`.
---@param site gcsim.Site
---@param profile gcsim.Profile
---@return string[]
function words.site_cells(site, profile)
  return {
    site.type,
    units.count(site.objects),
    units.bytes(site.bytes),
    words.is_measured(profile) and units.bytes(site.peak_live_bytes) or "-",
    lifetime(site, profile),
  }
end

---@param profile gcsim.Profile
---@return string
function words.lifetimes(profile)
  local sentence = "A lifetime is in bytes allocated, to within %s; brief is less than that."
  return sentence:format(units.bytes(profile.step_bytes))
end

--- What the list of leaks does not tell.
---@param profile gcsim.Profile
---@return string?
function words.growth(profile)
  if #profile.timeline < FEWEST_SAMPLES or not words.is_measured(profile) then
    return not profile.leaks[1] and "The run had too few collections to show a leak." or nil
  end
  local times, live, listed = {}, {}, 0
  for index, point in ipairs(profile.timeline) do
    times[index], live[index] = point.bytes, point.live_bytes
  end
  for _, leak in ipairs(profile.leaks) do
    listed = listed + leak.growth_bytes
  end
  local rise = leaks.rise(times, live)
  if rise > listed then
    return (
      "The live heap rises by %s or more, but no %sline's bytes grow steadily. If that began late, "
      .. "run the program for longer. If lines share a constructor, raise --frames."
    ):format(units.bytes(rise), listed > 0 and "other " or "")
  end
  return listed == 0 and "No line's live bytes keep growing." or nil
end

--- The lines by what they hold where the live heap is highest, the most first.
---@param profile gcsim.Profile
---@param histories gcsim.LineHistory[]
---@return { line: gcsim.Line, bytes: integer }[]
function words.holders(profile, histories)
  local peak = 1
  for index, point in ipairs(profile.timeline) do
    peak = point.live_bytes >= profile.timeline[peak].live_bytes and index or peak
  end
  local holders = tables.map(histories, function(line)
    return line.live[peak] > 0 and { line = line, bytes = line.live[peak] } or nil
  end)
  return findings.largest_first(holders, "bytes")
end

--- What the figures leave out, because of what the program did.
---@param profile gcsim.Profile
---@return string[]
function words.caveats(profile)
  local caveats = {}
  local function add(count, sentence, amount)
    caveats[#caveats + 1] = count > 0 and sentence:format(amount) or nil
  end
  add(
    profile.stopped_bytes,
    "the program stopped the collector while it allocated about %s. The live heap was not "
      .. "measured meanwhile, and lifetimes that ended then are not exact.",
    units.bytes(profile.stopped_bytes)
  )
  add(
    profile.hooked_allocations,
    "the program's own debug.sethook displaced the profiler's hook for %s. Those may be on an "
      .. "earlier line, and the live heap was not measured meanwhile.",
    units.several(profile.hooked_allocations, "allocation")
  )
  add(
    profile.hooked_coroutines,
    "the program called debug.sethook on a coroutine %s. What such a coroutine allocates may be "
      .. "on the line that resumed it.",
    units.several(profile.hooked_coroutines, "time")
  )
  return caveats
end

return words
