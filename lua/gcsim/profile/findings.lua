--- Turns what the profiler counted into a profile.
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
---@field lifetime_p50? integer In bytes allocated; 0 if most never survived a collection.
---@field surviving_bytes integer Those that were left at the end.
---@field growth_bytes integer Its part of its line's leak, or 0.

---@class gcsim.Leak: gcsim.Line
---@field growth_bytes integer
---@field held_by? string The chain from a root that holds most of it.

---@class gcsim.Profile
---@field sample integer The mean bytes between sampled blocks; 1 if every block was recorded.
---@field allocations integer
---@field bytes integer
---@field peak_live_bytes integer
---@field sites gcsim.Site[] Most bytes first.
---@field leaks gcsim.Leak[] Largest first.
---@field leaks_judged boolean False if the run was too short for an empty list to mean anything.
---@field timeline { bytes: integer, live_bytes: integer }[]
---@field survival gcsim.SurvivalCurve
---@field collections integer Those that were forced.
---@field step_bytes integer The longest step between them that was planned; 0 if there are none.
---@field stopped_bytes integer
---@field hooked_allocations integer Always 0, like the next.
---@field hooked_coroutines integer
---@field snapshot_live_bytes? integer
---@field error? string What ended the program, with its traceback.
---@field save fun(self: gcsim.Profile, path: string)

--- A line with all its sites.
---@class gcsim.LineTotal: gcsim.Line
---@field sites gcsim.Site[] Most bytes first.
---@field bytes integer
---@field peak_live_bytes integer
---@field live? integer[] At each point of the timeline, if it ever held a kilobyte.
---@field growth_bytes? integer If it leaks.
---@field chain? string Then the names of the references that lead to it.

--- A profile, and what else its text and its page show.
---@class gcsim.Findings
---@field profile gcsim.Profile
---@field counted gcsim.Counted
---@field lines gcsim.LineTotal[] Most bytes first.
---@field subject string What ran.
---@field top integer How many lines to show.
---@field status? integer
---@field command? string

local PUBLIC = { "sample", "allocations", "bytes", "peak_live_bytes", "leaks_judged", "timeline" }
tables.append(PUBLIC, { "collections", "step_bytes", "stopped_bytes" })

--- How a chain begins, and how the program itself would say that. The registry has the main thread
--- at 1 or 3, and a function that has just returned leaves its locals there.
local BEGINNINGS = {
  { "^%(registry%) > %[[13]%]", "(running)" },
  { "^%(registry%) > %(locals%)", "(running)" },
  { "^%(running%) > %(function%) > ", "local " },
  { "^%(running%) > ([%a_])", "local %1" },
  { "^%(registry%) > _LOADED", "package.loaded" },
  { "^package%.loaded > ([%a_][%w_]*)%f[ \0]", "package.loaded.%1" },
  { "^_G > ([%a_][%w_]*)%f[ \0]", "_G.%1" },
}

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

---@param line gcsim.LineTotal
---@return integer
function findings.blocks(line)
  local blocks = 0
  for _, site in ipairs(line.sites) do
    blocks = blocks + site.objects
  end
  return blocks
end

--- For each source, the shortest end of its path that no other has.
---@param lines gcsim.Line[]
---@return table<string, string>
function findings.short_sources(lines)
  local endings, sharers = {}, {}
  for _, first in ipairs(lines) do
    for _, line in ipairs(tables.append({ first }, first.callers or {})) do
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
    aliases[source] = tables.filter(list, function(ending)
      return sharers[ending] == 1 and not endings[ending] and ending ~= "init.lua"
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
  return tables.sorted_by(list, function(item)
    return -item[field]
  end)
end

---@param line gcsim.LineTotal
---@return gcsim.Leak?
local function leak_of(line)
  local chain = line.chain
  if not chain then
    return nil
  end
  for _, rule in ipairs(BEGINNINGS) do
    chain = chain:gsub(rule[1], rule[2])
  end
  return {
    source = line.source,
    line = line.line,
    callers = line.callers,
    growth_bytes = line.growth_bytes,
    held_by = chain ~= "" and chain or nil,
  }
end

--- Nothing is known of ages below a step. What is live at the end counts at every age.
---@param counted gcsim.Counted
---@return gcsim.SurvivalCurve
local function survival_curve(counted)
  if counted.step_bytes == 0 or counted.collections <= 1 then
    return {}
  end
  local total = counted.surviving_bytes
  for _, bytes in ipairs(counted.dead_bytes) do
    total = total + bytes
  end
  local curve, left = {}, total
  for index, bytes in ipairs(counted.dead_bytes) do
    local age = 1 << (index - 1)
    left = left - bytes
    if age >= counted.step_bytes and age <= counted.bytes then
      table.insert(curve, { age = age, share = left / math.max(total, 1) })
    end
  end
  return curve
end

---@param counted gcsim.Counted
---@param subject string
---@return gcsim.Findings
function findings.complete(counted, subject)
  local sites = {}
  for _, line in ipairs(counted.lines) do
    line.sites = line.sites[2] and findings.largest_first(line.sites, "bytes") or line.sites
    tables.append(sites, line.sites)
  end
  local profile = {
    sites = findings.largest_first(sites, "bytes"),
    leaks = findings.largest_first(tables.map(counted.lines, leak_of), "growth_bytes"),
    survival = survival_curve(counted),
    hooked_allocations = 0,
    hooked_coroutines = 0,
  }
  for _, field in ipairs(PUBLIC) do
    profile[field] = counted[field]
  end
  local lines = findings.largest_first(counted.lines, "bytes")
  return { profile = profile, counted = counted, lines = lines, subject = subject, top = 10 }
end

return findings
