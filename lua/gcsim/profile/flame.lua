--- A flame graph that hangs from its root. The boxes are a flat list, in the order of a walk.
local findings = require "gcsim.profile.findings"
local page = require "gcsim.format.page"
local stacks = require "gcsim.profile.stacks"
local units = require "gcsim.format.units"
local words = require "gcsim.profile.words"

local flame = {}

local element = page.element

local NARROWEST = 0.002 -- of the whole
local MOST_ROWS = 60
local HUES = { "blue", "orange", "green", "purple", "teal", "red" }

---@class gcsim.FlameLook
---@field measure "bytes"|"live_bytes"
---@field title string
---@field text string
---@field aliases table<string, string>

--- A file has one colour, in every graph.
---@param func? gcsim.CountedFunction
---@return string
local function hue_of(func)
  if not func then
    return "faint"
  end
  local sum = 0
  for index = 1, #func.source do
    sum = (sum * 31 + func.source:byte(index)) % 1009
  end
  return HUES[sum % #HUES + 1]
end

---@param root gcsim.CallNode
---@param profile gcsim.Profile
---@param look gcsim.FlameLook
---@return gcsim.Markup
function flame.figure(root, profile, look)
  local whole, boxes, rows, is_cut = root[look.measure], {}, 0, false
  local function draw(node, left, row)
    local share = node[look.measure] / whole
    local name = node.func and stacks.name(node.func, look.aliases) or "all"
    local bytes = words.bytes(profile, node[look.measure])
    local style = "--left: %.5f; --width: %.5f; --row: %d; --hue: var(--%s)"
    boxes[#boxes + 1] = element("li", {
      style = style:format(left, share, row, hue_of(node.func)),
      title = ("%s: %s, %s"):format(name, bytes, units.percent(share)),
      name,
    })
    rows = math.max(rows, row + 1)
    for _, callee in ipairs(findings.largest_first(node.callees, look.measure)) do
      local width = callee[look.measure] / whole
      if width >= NARROWEST and row + 1 < MOST_ROWS then
        draw(callee, left, row + 1)
      end
      is_cut = is_cut or width >= NARROWEST and row + 1 == MOST_ROWS
      left = left + width
    end
  end
  draw(root, 0, 0)
  local omitted = (" Boxes under %s%s are not drawn."):format(
    units.percent(NARROWEST),
    is_cut and (", and rows after the %dth,"):format(MOST_ROWS) or ""
  )
  return element("figure", {
    class = "flame",
    element("figcaption", { element("h3", { look.title }), element("p", { look.text, omitted }) }),
    element("p", { class = "pointed screen-only", role = "status" }),
    element("ol", { style = "--rows: " .. rows, boxes }),
  })
end

return flame
