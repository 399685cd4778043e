--- The map of one run's address space, at the moment when it was fullest.
local axes = require "gcsim.report.axis"
local charts = require "gcsim.report.chart"
local stacked = require "gcsim.report.stacked"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local space = {}

local HEIGHT = 140

--- From the bottom of the chart up. Holes are what the others leave of a bin.
local PARTS = { "live", "garbage", "padding", "reserve", "holes" }

---@param map gcsim.SpaceMap
---@return integer[] starts The first address of each bin.
---@return integer[] widths The last bin may be short.
local function bins(map)
  local starts, widths = {}, {}
  for bin = 1, #map.live do
    starts[bin] = (bin - 1) * map.bin_bytes
    widths[bin] = math.max(math.min(map.bin_bytes, map.size - starts[bin]), 1)
  end
  return starts, widths
end

--- Each part that the space has any of, in percent of each bin.
---@param map gcsim.SpaceMap
---@param widths integer[]
---@return gcsim.Layer[]
local function layers_of(map, widths)
  local holes = tables.merge(widths)
  return tables.map(PARTS, function(name)
    local list, shares, total = name == "holes" and holes or map[name], {}, 0
    for bin, width in ipairs(widths) do
      local bytes = math.min(list[bin] or 0, holes[bin])
      shares[bin], total, holes[bin] = bytes / width * 100, total + bytes, holes[bin] - bytes
    end
    local key = name .. ", " .. units.bytes(total)
    return total > 0 and { name = name, class = name, key = key, values = shares } or nil
  end)
end

---@param result gcsim.Result One with a `space_map`.
---@return gcsim.Markup
function space.figure(result)
  local map = assert(result.space_map)
  local starts, widths = bins(map)
  local x = axes.linear("address", axes.BYTES.suffixes, map.size)
  local share = axes.linear("share of each " .. units.bytes(map.bin_bytes), { "%" }, 100)
  local chart = charts.new(x, share, HEIGHT)
  stacked.draw(chart, {
    xs = starts,
    stop = map.size,
    layers = layers_of(map, widths),
    where = function(bin)
      local last = starts[bin] + widths[bin] - 1
      return ("addresses %s to %s"):format(units.count(starts[bin]), units.count(last))
    end,
    show = function(percent, bin)
      return units.bytes(math.floor(percent / 100 * widths[bin] + 0.5))
    end,
  })
  local since = map.start_ns - (result.start_ns or 0)
  local text = table.concat {
    since > 0 and ("That was %s into the run. "):format(units.time(since)) or "",
    ("The largest block that fitted then was %s. "):format(units.bytes(map.largest_hole)),
    "Padding is what blocks hold beyond their objects.",
  }
  return chart:figure {
    class = "space wide",
    title = "The address space at its fullest",
    text = text,
  }
end

return space
