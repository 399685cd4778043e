--- What `gcsim inspect` finds, as text for people.
local layout = require "gcsim.format.layout"
local text = require "gcsim.format.text"
local units = require "gcsim.format.units"

local view = {}

local NAME_WIDTH, LABEL_WIDTH = 32, 64
local LEFT_OUT = "\n%s left out; --top N shows more.\n"
local STEPS_AT_EACH_END = 3
local CALLER, MOST_PLACES = " < ", 4

--- A label can be a page of source code, or the places that a profile names an object by.
---@param name string
---@param width? integer
---@return string
local function short(name, width)
  name, width = text.line(name), width or NAME_WIDTH
  if not name:find(":%d+$") then
    return text.shorten(name, width)
  end
  local places = {}
  for place in (name .. CALLER):gmatch("(.-)" .. CALLER) do
    places[#places + 1] = text.shorten_place(place, width)
  end
  return text.shorten(table.concat(places, CALLER), MOST_PLACES * width)
end

--- The way to an object in one line: the names of the slots, without the middle of a long chain.
---@param object gcsim.Explanation
---@return string
function view.chain(object)
  local steps, depth = {}, object.depth
  for _, link in ipairs(object.chain) do
    local left_out = depth - 2 * STEPS_AT_EACH_END
    if
      left_out < 2
      or link.depth <= STEPS_AT_EACH_END
      or link.depth > depth - STEPS_AT_EACH_END
    then
      steps[#steps + 1] = short(link.via)
    elseif link.depth == STEPS_AT_EACH_END + 1 then
      steps[#steps + 1] = ("… %s more …"):format(units.count(left_out))
    end
  end
  return table.concat(steps, " > ")
end

---@param bytes integer
---@param found gcsim.Inspection
---@return string
local function share(bytes, found)
  return units.percent(bytes / math.max(found.live_bytes, 1))
end

---@param found gcsim.Inspection
---@return string
local function retainers(found)
  local rows = { { "retains", "share", "objects", "id", "label", "chain" } }
  for _, object in ipairs(found.retainers) do
    rows[#rows + 1] = {
      units.bytes(object.retained_bytes),
      share(object.retained_bytes, found),
      units.count(object.retained_objects),
      tostring(object.id),
      short(object.label),
      view.chain(object),
    }
  end
  return "\nThe largest retainers, and what each alone keeps alive:\n"
    .. layout.columns(rows, "rrrrll")
    .. "\nAdd --why ID to see the objects along a chain.\n"
end

---@param objects integer
---@param bytes integer
---@return string
local function amount(objects, bytes)
  local exact = bytes >= 1000 and (" (%s bytes)"):format(units.count(bytes)) or ""
  return ("%s, %s%s"):format(units.several(objects, "object"), units.bytes(bytes), exact)
end

---@param found gcsim.Inspection
---@param name string The file's.
---@return string
local function totals(found, name)
  local rows = {
    { ("%s: %s"):format(name, units.several(found.objects, "object")) },
    { "  reachable", amount(found.live, found.live_bytes) },
    { "  garbage", units.several(found.objects - found.live, "object") },
  }
  if found.widest then
    local depth = ("median %s, at most %s"):format(
      units.count(found.depth_median),
      units.count(found.depth_max)
    )
    local fan_out = ("mean %.1f, at most %s (id %d, %s)"):format(
      found.references / found.live,
      units.count(found.fan_out_max),
      found.widest.id,
      short(found.widest.label)
    )
    rows[#rows + 1] = { "  references", units.count(found.references) }
    rows[#rows + 1] = { "  leaves", units.count(found.leaves) }
    rows[#rows + 1] = { "  depth", depth }
    rows[#rows + 1] = { "  fan-out", fan_out }
  end
  return layout.columns(rows, "ll")
end

---@param found gcsim.Inspection
---@param name string The file's.
---@return string
function view.survey(found, name)
  return totals(found, name) .. (found.retainers[1] and retainers(found) or "")
end

---@param found gcsim.Census
---@param name string The file's.
---@return string
function view.census(found, name)
  if not found.labels[1] then
    return totals(found, name)
  end
  local rows = { { "retains", "share", "count", "bytes", "label" } }
  for _, total in ipairs(found.labels) do
    rows[#rows + 1] = {
      units.bytes(total.retained_bytes),
      share(total.retained_bytes, found),
      units.count(total.count),
      units.bytes(total.bytes),
      short(total.label, LABEL_WIDTH),
    }
  end
  local left_out = found.label_count - #found.labels
  return totals(found, name)
    .. "\nThe reachable objects by label, and what they keep alive:\n"
    .. layout.columns(rows, "rrrrl")
    .. (left_out > 0 and LEFT_OUT:format(units.several(left_out, "more label")) or "")
end

---@param list gcsim.NamedHolder[]
---@return string
local function holders(list)
  local rows = { { "id", "label", "via" } }
  for _, holder in ipairs(list) do
    rows[#rows + 1] =
      { tostring(holder.id or ""), short(holder.label or "a root"), short(holder.via) }
  end
  return ("It is held by %s:\n"):format(units.several(#list, "reference"))
    .. layout.columns(rows, "rll")
end

---@param object gcsim.Explanation
---@param name string The file's.
---@return string
function view.explanation(object, name)
  local title = ("%s: id %d (%s), %s"):format(
    name,
    object.id,
    short(object.label),
    units.bytes(object.bytes)
  )
  if not object.depth then
    return text.line(title) .. "\nNo root leads to it, so a collection frees it.\n"
  end
  local rows, depth = { { "depth", "via", "id", "label" } }, 0
  for _, link in ipairs(object.chain) do
    if link.depth > depth then
      rows[#rows + 1] = { "", ("… %s more …"):format(units.count(link.depth - depth)) }
    end
    rows[#rows + 1] =
      { units.count(link.depth), short(link.via), tostring(link.id), short(link.label) }
    depth = link.depth + 1
  end
  local retained = amount(object.retained_objects, object.retained_bytes)
  return table.concat({
    ("%s\nIt alone keeps alive %s, itself included.\n"):format(text.line(title), retained),
    holders(object.holders),
    "The shortest chain to it:\n" .. layout.columns(rows, "rlrl"),
  }, "\n")
end

return view
