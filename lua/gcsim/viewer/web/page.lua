--- The viewer's page: its fixed parts, and the timelines as data for its scripts.
local align = require "gcsim.viewer.align"
local core = require "gcsim.core"
local heading = require "gcsim.run.heading"
local json = require "gcsim.format.json"
local page = require "gcsim.format.page"
local sources = require "gcsim.viewer.web.sources"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local version = require "gcsim.version"

local element = page.element

local BUTTONS = {
  { "previous", "Previous pause (Page Up)", "M4 4h2v12H4zM17 4v12l-10-6z" },
  { "back", "Step back (←)", "M12.6 3.6 14 5l-5 5 5 5-1.4 1.4L6.2 10z" },
  { "play", "Play (Space)", "M6 3v14l11-7z" },
  { "forward", "Step forward (→)", "M7.4 3.6 6 5l5 5-5 5 1.4 1.4 6.4-6.4z" },
  { "next", "Next pause (Page Down)", "M14 4h2v12h-2zM3 4v12l10-6z" },
}

--- A sign, by its class or its text, and its meaning. It may need a field or an event to occur.
local KEY = {
  { class = "white", "white: not found", needs = "mark" },
  { class = "grey", "grey: found, to be scanned", needs = "mark" },
  { class = "black", "black: scanned", needs = "mark" },
  { class = "held", "root" },
  { class = "garbage", "garbage" },
  { class = "freed", "freed" },
  { class = "wrong", "what the error is about", needs = "error" },
  { class = "line faulty", "the pointer at fault", needs = "faulty" },
  { class = "hole", "free memory" },
  { class = "word read", "read", needs = "first_word" },
  { class = "word written", "written", needs = "first_word" },
  { class = "line reversed", "reversed", needs = "reversed" },
  { class = "line weak", "weak", needs = "weak" },
  { text = "×2", "reference count", needs = "count" },
  { text = "old", "in the old generation", needs = "old" },
  { text = "age 1", "collections survived", needs = "age" },
  { class = "marked", "marked line", needs = "line" },
  { class = "waste", "wasted in a marked line", needs = "line" },
  { text = "overflow", "found the worklist full", needs = "overflow" },
  { text = "fin", "has a finalizer", needs = "finalizer" },
  { text = "5→", "moved away", needs = "former" },
  { class = "pause", "pause" },
}

--- The events that an object's life lists.
local LIFE = {
  allocate = "born",
  mark = "marked",
  copy = "moved",
  move = "moved",
  age = "older",
  promote = "old",
  free = "freed",
  ["mem:move"] = "moved",
  ["mem:freed"] = "freed",
}

local SCRIPTS = {
  "elements",
  "timeline",
  "layout",
  "routes",
  "graph",
  "memory",
  "words",
  "pane",
  "source",
  "player",
}

---@return gcsim.Markup
local function controls()
  local buttons = tables.map(BUTTONS, function(button)
    local id, title, path = table.unpack(button)
    local stop = id == "play"
      and element("path", { class = "stop", d = "M5 4h4v12H5zM11 4h4v12h-4z" })
    local icon = element(
      "svg",
      { viewBox = "0 0 20 20", element("path", { class = "start", d = path }), stop }
    )
    return element("button", { id = id, title = title, ["aria-label"] = title, icon })
  end)
  local speeds = tables.map({ "0.5", "1", "2", "4", "16" }, function(speed)
    return element("option", { value = speed, selected = speed == "1" and "", speed, "×" })
  end)
  return element("nav", {
    element("div", { id = "buttons", buttons }),
    element("select", { id = "speed", ["aria-label"] = "Speed", speeds }),
    element("div", {
      id = "track",
      element("div", { id = "pauses" }),
      element(
        "input",
        { id = "slider", type = "range", autocomplete = "off", ["aria-label"] = "Step" }
      ),
    }),
    element("span", {
      id = "position",
      class = "muted",
      element("input", {
        id = "step",
        type = "number",
        min = 0,
        autocomplete = "off",
        ["aria-label"] = "Go to step",
      }),
      " / ",
      element("span", { id = "last" }),
    }),
    element("input", {
      id = "find",
      type = "search",
      autocomplete = "off",
      placeholder = "Find (/)",
      ["aria-label"] = "Find an object by its label or number",
    }),
    element("button", { id = "zoom", "Enlarge" }),
  })
end

---@param recordings gcsim.Recording[]
---@return gcsim.Markup
local function key(recordings)
  local used = {}
  for _, recording in ipairs(recordings) do
    used = tables.merge(used, recording.timeline.phrase_index)
    for _, step in ipairs(recording.timeline.steps) do
      used.error = used.error or step.is_error
      for _, event in ipairs(step.events) do
        used[event.type] = true
      end
    end
    for id in pairs(recording.timeline.shapes) do
      used.weak = used.weak or recording.timeline:is_weak(id)
    end
  end
  local entries = tables.map(KEY, function(entry)
    local sign = entry.text and element("b", { entry.text })
      or element("i", { class = entry.class })
    return (not entry.needs or used[entry.needs]) and element("li", { sign, entry[1] }) or nil
  end)
  return element("ul", { id = "key", class = "muted", entries })
end

--- A line on what sets this pane apart from the others.
---@param options table
---@param varying string[]
---@return string
local function summary(options, varying)
  local collector, kind, name =
    traits.collectors[options.collector], "collectors", options.collector
  if collector and collector.slices and tables.contains(varying, "barrier") then
    kind, name = "barriers", options.barrier
  elseif tables.contains(varying, "strategy") then
    kind, name = "strategies", options.strategy
  elseif traits.uses_allocator(options) and tables.contains(varying, "allocator") then
    kind, name = "allocators", options.allocator
  end
  for _, entry in ipairs(core.catalog()[kind]) do
    if entry.name == name then
      return (entry.summary:gsub("`", ""))
    end
  end
  return "Written in Lua"
end

--- What happens to each object, and in which step.
---@param timeline gcsim.Timeline
---@return table<string, any[][]>
local function lives_of(timeline)
  local lives = {}
  for number, step in ipairs(timeline.steps) do
    for _, event in ipairs(step.events) do
      if LIFE[event.type] then
        local id = tostring(event.id)
        lives[id] = lives[id] or {}
        table.insert(lives[id], { LIFE[event.type], number })
      end
    end
  end
  return json.object(lives)
end

--- JavaScript's numbers cannot hold the addresses of regions that lie very far apart, so the page
--- has those closer together.
---@param map gcsim.MemoryMap
---@param address integer
---@param inside? integer An address of its region, if it may lie just beyond that.
---@return integer
local function near(map, address, inside)
  local region, index = map:region_at(inside or address)
  return region and region.base > 0 and address - region.base + (index << 48) or address
end

---@param recording gcsim.Recording
---@param step gcsim.Step
---@return any[]
local function step_of(recording, step)
  local map, changes, range = recording.memory, tables.append({}, step.changes), step.range
  for at = 1, #changes, 3 do
    local field = recording.timeline.phrases[changes[at] + 1]
    if (field == "address" or field == "former") and changes[at + 2] then
      changes[at + 2] = near(map, changes[at + 2])
    end
  end
  range = range and tables.merge(range, { first = near(map, range.first) })
  return { step.sentences, changes, step.slots, step.place or step.raised_at or false, range }
end

---@param map gcsim.MemoryMap
---@return table
local function memory_of(map)
  local regions = tables.map(map.regions, function(region)
    local moved = tables.merge(region)
    for _, bound in ipairs { "base", "from", "to" } do
      moved[bound] = near(map, region[bound], region.from)
    end
    return moved
  end)
  return { kind = map.kind, size = map.size, regions = regions }
end

---@param recording gcsim.Recording
---@param varying string[]
---@return table
local function pane_of(recording, varying)
  local timeline, shapes = recording.timeline, {}
  for id, shape in pairs(timeline.shapes) do
    shapes[tostring(id)] = shape
  end
  return {
    title = recording.title,
    summary = summary(recording.result.options, varying),
    memory = memory_of(recording.memory),
    shapes = json.object(shapes),
    lives = lives_of(timeline),
    phrases = timeline.phrases,
    steps = tables.map(timeline.steps, function(step)
      return step_of(recording, step)
    end),
  }
end

---@class gcsim.ShownRun
---@field description string
---@field varying string[] The options in which the panes differ.
---@field command_line string
---@field scripts gcsim.Script[] The scenario, and each strategy and collector that is a file.

---@param recordings gcsim.Recording[]
---@param about gcsim.ShownRun
---@return string html
return function(recordings, about)
  local stretches = tables.map(align.stretches(recordings), function(stretch)
    return { stretch.code, stretch.places, stretch.counts }
  end)
  local result = recordings[1].result
  local panes = tables.map(recordings, function(recording)
    return pane_of(recording, about.varying)
  end)
  return page.document {
    title = heading.scenario(result) .. ", step by step",
    styles = { "viewer/web/viewer.css" },
    scripts = tables.map(SCRIPTS, function(name)
      return ("viewer/web/%s.js"):format(name)
    end),
    body = {
      element("header", {
        element("h1", { heading.scenario(result) }),
        element("p", {
          class = "muted",
          about.description,
          " ",
          element("code", { heading.params(result.params) }),
        }),
      }),
      element("div", {
        id = "top",
        controls(),
        element("p", {
          id = "program",
          element("code", { id = "code" }),
          element("span", { id = "where", class = "muted" }),
          element("span", { id = "phases", title = "Phases (Shift and Page Up or Page Down)" }),
        }),
      }),
      element("div", {
        id = "stage",
        element("main", { id = "panes" }),
        element("aside", {
          id = "source",
          element("h3", { id = "file" }),
          element("div", { id = "listing" }),
          element("ol", { id = "callers" }),
        }),
      }),
      key(recordings),
      element(
        "footer",
        { class = "muted", element("code", { about.command_line }), " · gcsim ", version }
      ),
      element("noscript", { "This page needs JavaScript to play its steps." }),
      page.data(
        "data",
        { stretches = stretches, panes = panes, sources = sources(recordings, about.scripts) }
      ),
    },
  }
end
