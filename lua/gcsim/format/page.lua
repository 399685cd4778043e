--- One HTML file that needs nothing beside it. A string is always text here: only this module makes
--- markup, so what users wrote cannot become any.
local bundled = require "gcsim.bundled"
local core = require "gcsim.core"
local json = require "gcsim.format.json"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local page = {}

---@class gcsim.Markup
---@field html string
local Markup = {}

--- Text, markup, a list of these, or false for nothing.
---@alias gcsim.Content any

local HOME = core.real_path(bundled.path ".") -- a program that is profiled may change folder

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

local HEAD = [[
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
  style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
]]

---@param html string
---@return gcsim.Markup
local function markup(html)
  return setmetatable({ html = html }, Markup)
end

---@param value string|number
---@return string
local function escape(value)
  if math.type(value) == "float" then
    return (("%.2f"):format(value):gsub("%.?0+$", ""))
  end
  return (text.utf8(tostring(value)):gsub('[&<>"]', ENTITIES):gsub("[\0-\8\11-\31]", " "))
end

---@param content gcsim.Content
---@return string
local function render(content)
  if getmetatable(content) == Markup then
    return content.html
  elseif type(content) == "table" then
    return table.concat(tables.map(content, render))
  end
  return content and escape(content) or ""
end

--- An element of HTML or SVG, such as `page.element("p", { class = "note", "text" })`. Floats keep
--- two decimals, which is plenty for a coordinate.
---@param name string
---@param parts table Attributes by name, of which false ones are left out, and then the content.
---@return gcsim.Markup
function page.element(name, parts)
  local attributes = tables.map(tables.keys(parts), function(key)
    return type(key) == "string" and parts[key] and (' %s="%s"'):format(key, escape(parts[key]))
      or nil
  end)
  return markup(("<%s%s>%s</%s>"):format(name, table.concat(attributes), render(parts), name))
end

--- A value for a script, which reads it with `JSON.parse(document.getElementById(id).textContent)`.
---@param id string
---@param value any
---@return gcsim.Markup
function page.data(id, value)
  local source = json.encode(value):gsub("<", "\\u003c")
  return page.element("script", { type = "application/json", id = id, markup(source) })
end

---@param name "style"|"script"
---@param paths string[]
---@return gcsim.Markup[]
local function assets(name, paths)
  return tables.map(paths, function(path)
    local file <close> = assert(io.open(HOME .. "/" .. path, "rb"))
    return page.element(name, { markup("\n" .. file:read("a")) })
  end)
end

---@class gcsim.Document
---@field title string
---@field body gcsim.Content
---@field styles string[] Paths below lua/gcsim/, such as "report/report.css". They follow page.css.
---@field scripts string[] Likewise. They run after the body.

---@param document gcsim.Document
---@return string html
function page.document(document)
  return render {
    markup(HEAD),
    page.element("title", { document.title }),
    assets("style", { "format/page.css", table.unpack(document.styles) }),
    page.element("body", { document.body, assets("script", document.scripts) }),
    markup("\n</html>\n"),
  }
end

return page
