--- The page of a profile: what leaks, the live heap by line, the stacks, and the rankings.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local document = require "gcsim.report.document"
local findings = require "gcsim.profile.findings"
local flame = require "gcsim.profile.flame"
local page = require "gcsim.format.page"
local scrolling_table = require "gcsim.report.scrolling_table"
local stacked = require "gcsim.report.stacked"
local stacks = require "gcsim.profile.stacks"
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

---@class gcsim.NamedRun: gcsim.Findings
---@field aliases table<string, string> Short names for the sources.

--- A layer for each line that leaks, then for those that ever hold most, and one for the rest.
---@param run gcsim.NamedRun
---@return gcsim.Layer[]
local function layers_of(run)
  local profile, leaking = run.profile, {}
  for _, leak in ipairs(profile.leaks) do
    leaking[findings.full_name(leak, run.aliases)] = true
  end
  local candidates = tables.map(run.lines, function(line)
    if not line.live then
      return nil
    end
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
      return ("after %s: %s live"):format(
        units.bytes(point.bytes),
        words.bytes(profile, point.live_bytes)
      )
    end,
    show = function(bytes)
      return words.bytes(profile, bytes)
    end,
  })
  local text = "What survived each forced collection, by the line that allocated it. A leak is a "
    .. "band that keeps widening."
  return chart:figure { class = "live-heap wide", title = "The live heap", text = text }
end

--- The first of a list, as a table.
---@param run gcsim.NamedRun
---@param title string
---@param list any[]
---@param headings string[]
---@param cells_of fun(item: any): gcsim.Content[]
---@return gcsim.Content
local function ranking(run, title, list, headings, cells_of)
  local rows, most = {}, math.max(run.top, FEWEST_ROWS)
  for index = 1, math.min(#list, most) do
    rows[index] = { cells = cells_of(list[index]) }
  end
  if #list > most then
    title = ("%s: the first %d of %s"):format(title, most, units.count(#list))
  end
  local columns = tables.map(headings, function(heading)
    return { title = heading, words = heading == "type" or heading == "held by" }
  end)
  return list[1] and scrolling_table.render(title, columns, rows) or false
end

---@param run gcsim.NamedRun
---@param line gcsim.Line
---@return gcsim.Markup
local function line_name(run, line)
  return page.element(
    "span",
    { title = findings.full_name(line), findings.full_name(line, run.aliases) }
  )
end

---@param run gcsim.NamedRun
---@return gcsim.Content
local function leak_table(run)
  local headings = { "line", "growth", "held by" }
  return ranking(run, "Lines that keep growing", run.profile.leaks, headings, function(leak)
    local growth = words.bytes(run.profile, leak.growth_bytes)
    return { line_name(run, leak), growth, leak.held_by or "-" }
  end)
end

---@param run gcsim.NamedRun
---@return gcsim.Content
local function line_table(run)
  local headings = { "line", table.unpack(words.line_columns(run.profile)) }
  return ranking(run, "Lines that allocate most", run.lines, headings, function(line)
    return { line_name(run, line), table.unpack(words.line_cells(line, run.profile)) }
  end)
end

---@param run gcsim.NamedRun
---@param tree gcsim.CallNode
---@return gcsim.Content
local function function_table(run, tree)
  local headings = { "function", "itself", "with what it calls", "still live" }
  return ranking(run, "Functions that allocate most", stacks.totals(tree), headings, function(total)
    local name = { title = stacks.name(total.func), stacks.name(total.func, run.aliases) }
    local figures = tables.map(
      { total.own_bytes, total.bytes, total.own_live_bytes },
      function(bytes)
        return words.bytes(run.profile, bytes)
      end
    )
    return { page.element("span", name), table.unpack(figures) }
  end)
end

---@param run gcsim.NamedRun
---@param tree gcsim.CallNode
---@return gcsim.Content
local function flame_graphs(run, tree)
  local function graph(measure, title, text)
    local look = { measure = measure, title = title, text = text, aliases = run.aliases }
    return tree[measure] > 0 and flame.figure(tree, run.profile, look)
  end
  return {
    graph(
      "bytes",
      "Which calls allocate",
      "A box is as wide as all that its function allocated. Those that it called are below it."
    ),
    graph(
      "live_bytes",
      "Which calls made what is still live",
      "The same for the bytes that were left at the end."
    ),
  }
end

---@param run gcsim.NamedRun
---@return string
local function finding(run)
  local profile = run.profile
  local leak, largest = profile.leaks[1], words.largest_at_peak(run)[1]
  if leak and leak.growth_bytes >= LEAK_FOR_HEADLINE * profile.peak_live_bytes then
    return ("The live bytes from %s keep growing, to %s%s."):format(
      findings.full_name(leak, run.aliases),
      words.bytes(profile, leak.growth_bytes),
      leak.held_by and ", held by " .. leak.held_by or ""
    )
  elseif largest then
    return ("The live heap peaks at %s, of which %s comes from %s."):format(
      words.bytes(profile, profile.peak_live_bytes),
      units.percent(largest.bytes / profile.peak_live_bytes),
      findings.full_name(largest.line, run.aliases)
    )
  end
  return ("The program allocated %s."):format(units.bytes(profile.bytes))
end

---@param profile gcsim.Profile
---@return gcsim.Markup
local function tiles(profile)
  local is_known = profile.leaks[1] or profile.leaks_judged
  return document.tiles {
    { "allocated", units.bytes(profile.bytes) },
    { "blocks", units.count(profile.allocations) },
    {
      "live peak",
      profile.collections > 0 and words.bytes(profile, profile.peak_live_bytes) or "unknown",
    },
    { "lines that keep growing", is_known and units.count(#profile.leaks) or "unknown" },
  }
end

---@param found gcsim.Findings
---@return string html
function profile_page.render(found)
  local profile, all_stacks = found.profile, assert(found.counted.stacks)
  local run = tables.merge(found, { aliases = findings.short_sources(all_stacks.functions) })
  local tree, growth = stacks.tree(all_stacks), words.growth(found)
  local content = {
    profile.error and {
      page.element("p", { class = "failed", "The program ended with an error:" }),
      page.element("pre", { class = "error", profile.error }),
    } or false,
    tiles(profile),
    tables.map(words.caveats(found), function(caveat)
      return document.note((caveat:gsub("^%l", string.upper)))
    end),
    leak_table(run),
    growth and document.note(growth) or false,
    charts.row {
      #profile.timeline > 1 and profile.peak_live_bytes > 0 and heap_figure(run),
      #profile.survival > 0 and survival.figure(profile.survival),
    },
    flame_graphs(run, tree),
    line_table(run),
    document.note(
      words.precision(profile) .. " The type other is a part, such as a table's array."
    ),
    function_table(run, tree),
  }
  local section = document.section {
    finding = finding(run),
    subject = found.subject,
    options = (found.status or 0) ~= 0 and "ended with status " .. found.status or nil,
    content = content,
    commands = { found.command },
    version = version,
  }
  local own = { styles = { "profile/flame.css" }, scripts = { "profile/flame.js" } }
  return document.render("profile of " .. found.subject, section, own)
end

return profile_page
