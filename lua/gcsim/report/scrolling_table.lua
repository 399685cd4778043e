--- A table that scrolls sideways where it must, and keeps the names of its rows in view.
local page = require "gcsim.format.page"
local tables = require "gcsim.tables"

local element = page.element

local scrolling_table = {}

---@class gcsim.Heading
---@field title string
---@field words? boolean Its cells are words, which start at the left. Figures end at the right.

---@class gcsim.Row
---@field cells gcsim.Content[] The first names the row.
---@field failure? string Stands in place of the cells that are missing.
---@field best? boolean

---@param headings gcsim.Heading[]
---@param row gcsim.Row
---@return gcsim.Markup
local function row_of(headings, row)
  local cells = { element("th", { scope = "row", element("div", { row.cells[1] }) }) }
  for column = 2, #row.cells do
    cells[column] = element("td", { class = headings[column].words and "words", row.cells[column] })
  end
  if row.failure then
    local reason = element("div", { "failed: " .. row.failure })
    table.insert(cells, element("td", { class = "failed", colspan = #headings - #cells, reason }))
  end
  return element("tr", { class = row.best and "best", cells })
end

---@param title string
---@param headings gcsim.Heading[]
---@param rows gcsim.Row[]
---@return gcsim.Content
function scrolling_table.render(title, headings, rows)
  local head = tables.map(headings, function(heading)
    return element("th", { scope = "col", class = heading.words and "words", heading.title })
  end)
  local body = tables.map(rows, function(row)
    return row_of(headings, row)
  end)
  local whole = { element("thead", { element("tr", head) }), element("tbody", body) }
  return {
    element("h3", { class = "above-table", title }),
    element(
      "p",
      { class = "note scrolls screen-only", hidden = "", "Scroll for more columns →" }
    ),
    element("div", {
      class = "table",
      tabindex = 0,
      element("table", { style = "--columns: " .. #headings, whole }),
    }),
  }
end

return scrolling_table
