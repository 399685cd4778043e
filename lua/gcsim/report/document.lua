--- The frame of a page with charts: what it found at the top, and how to reproduce it at the end.
local page = require "gcsim.format.page"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local document = {}

local element = page.element

---@param text string
---@return gcsim.Markup
function document.note(text)
  return element("p", { class = "note", text })
end

---@param machine gcsim.Machine
---@return string
function document.machine(machine)
  local cores = units.several(machine.cores, "core")
  return table.concat(
    { machine.cpu, cores, machine.os .. " " .. machine.arch, machine.compiler },
    ", "
  )
end

--- The main figures, side by side.
---@param figures string[][] Each a name and a value.
---@return gcsim.Markup
function document.tiles(figures)
  local tiles = tables.map(figures, function(figure)
    return element("div", { element("dt", { figure[1] }), element("dd", { figure[2] }) })
  end)
  return element("dl", { class = "figures", tiles })
end

--- Each word is a box, or a line would break at the hyphens of a flag.
---@param command string
---@return gcsim.Content
local function command_line(command)
  local words = {}
  for space, word in command:gmatch("(%s*)(%S+)") do
    table.insert(words, { space, element("span", { word }) })
  end
  return { words, "\n" }
end

---@class gcsim.Section
---@field finding string One sentence.
---@field subject string What ran.
---@field options? string How it ran.
---@field content gcsim.Content
---@field commands string[] Those that reproduce it.
---@field version string
---@field machine? gcsim.Machine Where it matters, as it does to times.
---@field files? string[] Those that the results were read from.

---@param section gcsim.Section
---@return gcsim.Markup
local function footer(section)
  local facts = { { "version", "gcsim " .. section.version } }
  facts[2] = section.machine and { "machine", document.machine(section.machine) }
  if section.files and section.files[1] then
    table.insert(facts, { "read from", table.concat(section.files, ", ") })
  end
  local terms = tables.map(facts, function(fact)
    return { element("dt", { fact[1] }), element("dd", { fact[2] }) }
  end)
  return element("footer", {
    element("h3", { "To reproduce" }),
    section.commands[1] and element("pre", tables.map(section.commands, command_line))
      or element("p", { "These results were not saved with a command." }),
    element("dl", terms),
  })
end

---@param section gcsim.Section
---@param id? string Given if the page has several sections.
---@return gcsim.Markup
function document.section(section, id)
  return element("section", {
    id = id,
    element(id and "h2" or "h1", { section.finding }),
    element("p", {
      class = "setting",
      element("strong", { section.subject }),
      (section.options or "") ~= "" and " · " .. section.options,
    }),
    section.content,
    footer(section),
  })
end

---@param title string
---@param content gcsim.Content
---@param own? { styles: string[], scripts: string[] } What only this page needs.
---@return string html
function document.render(title, content, own)
  own = own or { styles = {}, scripts = {} }
  return page.document {
    title = "gcsim: " .. title,
    styles = {
      "report/report.css",
      "report/charts.css",
      "report/table.css",
      table.unpack(own.styles),
    },
    scripts = { "report/tips.js", "report/table.js", table.unpack(own.scripts) },
    body = element("main", { content }),
  }
end

return document
