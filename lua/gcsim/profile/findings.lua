--- Turns what the profiler counted into a profile.
local leaks = require "gcsim.profile.leaks"
local tables = require "gcsim.tables"

local findings = {}

---@class gcsim.Line
---@field source string
---@field line integer 0 where there is none.
---@field callers? gcsim.Line[] With `frames`; the nearest first.

---@class gcsim.Site: gcsim.Line
---@field type "table"|"string"|"function"|"thread"|"userdata"|"other"
---@field objects integer
---@field bytes integer
---@field peak_live_bytes integer
---@field lifetime_p50 integer In bytes allocated; 0 if most never survived a collection.
---@field surviving_bytes integer Those that were left at the end.
---@field growth_bytes integer Its part of its line's leak, or 0.

---@class gcsim.Leak: gcsim.Line
---@field growth_bytes integer

---@class gcsim.Profile
---@field allocations integer
---@field bytes integer
---@field peak_live_bytes integer
---@field sites gcsim.Site[] Most bytes first.
---@field leaks gcsim.Leak[] Largest first.
---@field timeline { bytes: integer, live_bytes: integer }[]
---@field survival gcsim.SurvivalCurve
---@field collections integer Those that were forced.
---@field step_bytes integer The longest step between them that was planned.
---@field stopped_bytes integer
---@field hooked_allocations integer
---@field hooked_coroutines integer
---@field snapshot_live_bytes? integer

--- A line, with its live bytes at each point of the timeline.
---@class gcsim.LineHistory: gcsim.Line
---@field live integer[]

--- Such as "app.lua:12", without its callers.
---@param line gcsim.Line
---@return string
function findings.name(line)
  if line.line > 0 then
    return line.source .. ":" .. line.line
  end
  return line.source:find("^%(.*%)$") and line.source or line.source .. " (no line)"
end

--- Such as "list.lua:3 < app.lua:12".
---@param line gcsim.Line
---@param aliases? table<string, string> Other names for the sources.
---@return string
function findings.full_name(line, aliases)
  local names = tables.map(tables.append({ line }, line.callers or {}), function(one)
    return findings.name { source = aliases and aliases[one.source] or one.source, line = one.line }
  end)
  return table.concat(names, " < ")
end

--- For each source, the shortest end of its path that no other has.
---@param sites gcsim.Site[]
---@return table<string, string>
function findings.short_sources(sites)
  local endings, sharers = {}, {}
  for _, site in ipairs(sites) do
    for _, line in ipairs(tables.append({ site }, site.callers or {})) do
      endings[line.source] = {}
    end
  end
  for source, list in pairs(endings) do
    for start in (source:find("%.lua$") and source or ""):gmatch("/()") do
      local ending = source:sub(start)
      table.insert(list, 1, ending)
      sharers[ending] = (sharers[ending] or 0) + 1
    end
  end
  local aliases = {}
  for source, list in pairs(endings) do
    aliases[source] = tables.map(list, function(ending)
      return sharers[ending] == 1 and not endings[ending] and ending ~= "init.lua" and ending or nil
    end)[1]
  end
  return aliases
end

--- Ties stay in their order.
---@generic T
---@param list T[]
---@param field string
---@return T[]
function findings.largest_first(list, field)
  local sorted, rank = {}, {}
  for index, item in ipairs(list) do
    sorted[index], rank[item] = item, index
  end
  table.sort(sorted, function(a, b)
    return a[field] > b[field] or a[field] == b[field] and rank[a] < rank[b]
  end)
  return sorted
end

---@param site gcsim.Line
---@param more table
---@return any
local function line_of(site, more)
  return tables.merge({ source = site.source, line = site.line, callers = site.callers }, more)
end

--- Also sets `growth_bytes` on the sites of the lines that leak.
---@param counted gcsim.Counted
---@return gcsim.LineHistory[]
---@return gcsim.Leak[]
local function follow_lines(counted)
  local times = tables.map(counted.timeline, function(point)
    return point.bytes
  end)
  local followed = tables.map(counted.sites, function(site)
    return site.history and site
  end)
  local by_line = tables.partition(followed, function(site)
    return site.place
  end)
  local histories, found = {}, {}
  for _, sites in ipairs(by_line) do
    local live = {}
    for _, site in ipairs(sites) do
      for index, bytes in ipairs(site.history) do
        live[index] = (live[index] or 0) + bytes
      end
    end
    table.insert(histories, line_of(sites[1], { live = live }))
    local sample = leaks.find(times, live)
    if sample then
      table.insert(found, line_of(sites[1], { growth_bytes = live[sample] }))
      for _, site in ipairs(sites) do
        site.growth_bytes = site.history[sample]
      end
    end
  end
  return histories, found
end

--- Nothing is known of ages below a step. What is live at the end counts at every age.
---@param counted gcsim.Counted
---@return gcsim.SurvivalCurve
local function survival_curve(counted)
  local total = counted.surviving_bytes
  for _, bytes in ipairs(counted.dead_bytes) do
    total = total + bytes
  end
  local curve, left = {}, total
  for index, bytes in ipairs(counted.dead_bytes) do
    local age = 1 << (index - 1)
    left = left - bytes
    if age >= counted.step_bytes and age <= counted.bytes and counted.collections > 1 then
      table.insert(curve, { age = age, share = left / total })
    end
  end
  return curve
end

---@param counted gcsim.Counted
---@return gcsim.Profile
---@return gcsim.LineHistory[] histories Of the lines that ever held a kilobyte.
function findings.complete(counted)
  local histories, found = follow_lines(counted)
  local profile = tables.merge(counted, { survival = survival_curve(counted) })
  profile.dead_bytes, profile.surviving_bytes = nil, nil
  for _, site in ipairs(counted.sites) do
    site.place, site.history, site.growth_bytes = nil, nil, site.growth_bytes or 0
  end
  profile.sites = findings.largest_first(counted.sites, "bytes")
  profile.leaks = findings.largest_first(found, "growth_bytes")
  return profile, histories
end

return findings
