--- The page of a profile: the live heap by line, the survival curve and the sites.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local document = require "gcsim.report.document"
local findings = require "gcsim.profile.findings"
local page = require "gcsim.format.page"
local scrolling_table = require "gcsim.report.scrolling_table"
local stacked = require "gcsim.report.stacked"
local survival = require "gcsim.report.survival"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"
local version = require "gcsim.version"
local words = require "gcsim.profile.words"

local profile_page = {}

local FEWEST_ROWS = 50
local MOST_LAYERS = 7 -- the eighth colour is grey, like the rest
local LEAK_FOR_HEADLINE = 0.1 -- of the live peak
local THINNEST_LAYER = 0.005 -- of the live peak

---@class gcsim.NamedRun: gcsim.ScriptRun
---@field aliases table<string, string> Short names for the sources.

--- A layer for each line that leaks, then for those that ever hold most, and one for the rest.
---@param run gcsim.NamedRun
---@return gcsim.Layer[]
local function layers_of(run)
  local profile, leaking = run.profile, {}
  for _, leak in ipairs(profile.leaks) do
    leaking[findings.full_name(leak, run.aliases)] = true
  end
  local candidates = tables.map(run.histories, function(line)
    local name, highest = findings.full_name(line, run.aliases), math.max(table.unpack(line.live))
    local key = leaking[name] and name .. " (keeps growing)"
    local rank = highest + (key and profile.peak_live_bytes or 0)
    return highest >= THINNEST_LAYER * profile.peak_live_bytes
        and { name = name, key = key, values = line.live, rank = rank }
      or nil
  end)
  candidates = findings.largest_first(candidates, "rank")
  local layers = { table.unpack(candidates, 1, math.min(#candidates, MOST_LAYERS)) }
  local rest = {}
  for index, point in ipairs(profile.timeline) do
    rest[index] = point.live_bytes
    for _, layer in ipairs(layers) do
      rest[index] = rest[index] - layer.values[index]
    end
  end
  return tables.append(layers, { { name = "other lines", class = "reserve", values = rest } })
end

---@param run gcsim.NamedRun
---@return gcsim.Markup
local function heap_figure(run)
  local profile, suffixes = run.profile, axes.BYTES.suffixes
  local x = axes.linear("bytes allocated", suffixes, profile.bytes)
  local chart = charts.new(x, axes.above("live bytes", suffixes, profile.peak_live_bytes))
  stacked.draw(chart, {
    xs = tables.map(profile.timeline, function(point)
      return point.bytes
    end),
    layers = layers_of(run),
    where = function(index)
      local point = profile.timeline[index]
      return ("after %s: %s live"):format(units.bytes(point.bytes), units.bytes(point.live_bytes))
    end,
    show = units.bytes,
  })
  local text = "What survived each forced collection, by the line that allocated it. A leak is a "
    .. "band that keeps widening."
  return chart:figure { class = "live-heap wide", title = "The live heap", text = text }
end

---@param title string
---@param list any[]
---@param look { most: integer, aliases: table<string, string> }
---@param headings string[]
---@param cells_of fun(item: any): string[]
---@return gcsim.Content
local function line_table(title, list, look, headings, cells_of)
  local rows, most = {}, look.most
  for index = 1, math.min(#list, most) do
    local line = list[index]
    local name = { title = findings.full_name(line), findings.full_name(line, look.aliases) }
    rows[index] = { cells = { page.element("span", name), table.unpack(cells_of(line)) } }
  end
  if #list > most then
    title = ("%s: the first %d of %s"):format(title, most, units.count(#list))
  end
  local columns = tables.map({ "line", table.unpack(headings) }, function(heading)
    return { title = heading, words = heading == "type" }
  end)
  return scrolling_table.render(title, columns, rows)
end

---@param run gcsim.NamedRun
---@return string
local function finding(run)
  local profile = run.profile
  local leak, holder = profile.leaks[1], words.holders(profile, run.histories)[1]
  if leak and leak.growth_bytes >= LEAK_FOR_HEADLINE * profile.peak_live_bytes then
    local sentence = "The live bytes from %s keep growing, to %s."
    return sentence:format(findings.full_name(leak, run.aliases), units.bytes(leak.growth_bytes))
  elseif holder and words.is_measured(profile) then
    return ("The live heap peaks at %s, of which %s comes from %s."):format(
      units.bytes(profile.peak_live_bytes),
      units.percent(holder.bytes / profile.peak_live_bytes),
      findings.full_name(holder.line, run.aliases)
    )
  end
  return ("The program allocated %s."):format(units.bytes(profile.bytes))
end

---@param run gcsim.ScriptRun
---@param about { subject: string, command: string, top: integer }
---@return string html
function profile_page.render(run, about)
  local profile = run.profile
  local aliases = findings.short_sources(profile.sites)
  local named = tables.merge(run, { aliases = aliases })
  local look = { most = math.max(about.top, FEWEST_ROWS), aliases = aliases }
  local growth = words.growth(profile) or false
  local content = {
    document.tiles {
      { "allocated", units.bytes(profile.bytes) },
      { "blocks", units.count(profile.allocations) },
      {
        "live peak",
        words.is_measured(profile) and units.bytes(profile.peak_live_bytes) or "unknown",
      },
      { "lines that keep growing", units.count(#profile.leaks) },
    },
    tables.map(words.caveats(profile), function(caveat)
      return document.note((caveat:gsub("^%l", string.upper)))
    end),
    charts.row {
      #profile.timeline > 1 and heap_figure(named),
      #profile.survival > 0 and survival.figure(profile.survival),
    },
    #profile.leaks > 0
      and line_table("Lines that keep growing", profile.leaks, look, { "growth" }, function(leak)
        return { units.bytes(leak.growth_bytes) }
      end),
    growth and document.note(growth),
    line_table("Lines that allocate most", profile.sites, look, words.SITE_COLUMNS, function(site)
      return words.site_cells(site, profile)
    end),
    document.note(
      words.lifetimes(profile) .. " The type other is a part, such as a table's array."
    ),
  }
  local section = document.section {
    finding = finding(named),
    subject = about.subject,
    options = run.status ~= 0 and "ended with status " .. run.status or nil,
    content = content,
    commands = { about.command },
    version = version,
  }
  return document.render("profile of " .. about.subject, section)
end

return profile_page
