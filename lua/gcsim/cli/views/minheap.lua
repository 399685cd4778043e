--- The smallest heaps, as a table for people.
local heading = require "gcsim.run.heading"
local ladder = require "gcsim.run.ladder"
local layout = require "gcsim.format.layout"
local remarks = require "gcsim.report.remarks"
local tables = require "gcsim.tables"
local traits = require "gcsim.run.traits"
local units = require "gcsim.format.units"

local view = {}

local SIZES = { "base", "minimum", "safe" }
local LARGEST_EXACT = 99999 -- bytes; above it, three digits are finer than the search

---@param bytes integer
---@return string
local function size(bytes)
  return bytes <= LARGEST_EXACT and units.count(bytes) .. " B" or units.bytes(bytes)
end

---@param found gcsim.SmallestHeap
---@param names string[]
---@return string[]
local function row_of(found, names)
  local row = tables.map(names, function(name)
    local is_ignored = name == "allocator" and not traits.uses_allocator(found.options)
    return is_ignored and "-" or heading.value(found.options, name)
  end)
  for _, name in ipairs(SIZES) do
    local bytes = found[name]
    if bytes then
      local ratio = found.live_peak > 0 and units.ratio(bytes / found.live_peak) or "-"
      tables.append(row, { size(bytes), ratio })
    end
  end
  row[#row + 1] = found.error and "failed: " .. found.error
  return row
end

---@param list gcsim.SmallestHeap[]
---@param varying string[] The options that tell them apart.
---@param conflicts string[] Why combinations were left out.
---@return string
function view.render(list, varying, conflicts)
  local names = tables.unique { "collector", "allocator", table.unpack(varying) }
  local header = tables.merge(names)
  for _, name in ipairs(SIZES) do
    tables.append(header, { name, "/live" })
  end
  local rows = tables.map(list, function(found)
    return row_of(found, names)
  end)
  -- A collector that ignores the allocator would have the same row for each.
  rows = tables.unique(rows, tables.fingerprint)
  local explanation = (
    "The live peak is %s. base is that with padding, minimum the first size from there up that "
    .. "works, and safe the first of %d in a row that do. The sizes tried are 2%% apart."
  ):format(size(list[1].live_peak), ladder.SUCCESSES_FOR_SAFE)
  local sized = tables.map(list, function(found)
    return tables.merge(
      found,
      { options = tables.merge(found.options, { heap_size = found.base }) }
    )
  end)
  return table.concat({
    heading.of(sized, { "heap_size", "strategy", table.unpack(names) }),
    layout.columns({ header, table.unpack(rows) }, ("l"):rep(#names) .. ("r"):rep(2 * #SIZES)),
    table.concat(tables.map({ explanation, remarks.left_out(conflicts) }, layout.paragraph)),
  }, "\n")
end

return view
