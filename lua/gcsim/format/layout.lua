--- Text in aligned columns.
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local layout = {}

layout.WIDTH = 100

local GAP = "  "

--- Measures the columns. The last cell of a row that is short runs on, and counts for none.
---@param rows string[][]
---@param count integer
---@return integer[]
local function measure(rows, count)
  local widths = {}
  for _, row in ipairs(rows) do
    for column = 1, #row < count and #row - 1 or count do
      widths[column] = math.max(widths[column] or 0, text.width(row[column]))
    end
  end
  return widths
end

--- Lays out rows of cells. In a row that is short of cells, the last one runs on.
---@param rows string[][]
---@param alignment string A letter for each column: "l" for left, "r" for right.
---@return string
function layout.columns(rows, alignment)
  rows = tables.map(rows, function(row)
    return tables.map(row, text.line)
  end)
  local widths, lines = measure(rows, #alignment), {}
  for index, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      local runs_on = column == #row and #row < #alignment
      local padding = runs_on and "" or (" "):rep(widths[column] - text.width(cell))
      row[column] = alignment:sub(column, column) == "r" and padding .. cell or cell .. padding
    end
    lines[index] = table.concat(row, GAP):gsub("%f[ ] +$", "") .. "\n"
  end
  return table.concat(lines)
end

--- Breaks a paragraph at spaces.
---@param paragraph string
---@param width? integer By default `layout.WIDTH`.
---@return string[] lines
function layout.wrap(paragraph, width)
  local lines = {}
  for word in text.line(paragraph):gmatch("[^ ]+") do
    local longer = lines[1] and lines[#lines] .. " " .. word
    if longer and text.width(longer) <= (width or layout.WIDTH) then
      lines[#lines] = longer
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

---@param paragraph string
---@return string
function layout.paragraph(paragraph)
  return table.concat(layout.wrap(paragraph), "\n") .. "\n"
end

return layout
