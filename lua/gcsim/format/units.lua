--- Figures as people read them.
local units = {}

--- Three significant digits, in the largest unit that keeps the figure at 1 or more.
---@param value number
---@param names string[] Units that are each 1000 of the one before.
---@return string
local function scaled(value, names)
  local unit = 1
  while value >= 999.5 and unit < #names do
    value, unit = value / 1000, unit + 1
  end
  local whole = math.type(value) == "integer" or value >= 99.95
  local digits = whole and "%.0f" or value >= 9.995 and "%.1f" or "%.2f"
  return digits:format(value) .. " " .. names[unit]
end

---@param nanoseconds number
---@return string
function units.time(nanoseconds)
  return scaled(nanoseconds, { "ns", "µs", "ms", "s" })
end

---@param bytes number
---@return string
function units.bytes(bytes)
  return scaled(bytes, { "B", "kB", "MB", "GB", "TB" })
end

--- An integer with its thousands set apart.
---@param count integer
---@return string
function units.count(count)
  local backwards = ("%d"):format(count):reverse():gsub("%d%d%d", "%0,")
  return (backwards:reverse():gsub("^(%-?),", "%1"))
end

--- Like `units.bytes` where that loses no digit, and otherwise in bytes.
---@param bytes integer
---@return string
function units.exact_bytes(bytes)
  local significant = ("%d"):format(bytes):gsub("0+$", "")
  return #significant <= 3 and units.bytes(bytes) or units.count(bytes) .. " B"
end

--- A count and its noun, such as "1 run" or "5 runs".
---@param count integer
---@param noun string
---@return string
function units.several(count, noun)
  return ("%s %s%s"):format(units.count(count), noun, count == 1 and "" or "s")
end

---@param fraction number
---@return string
function units.percent(fraction)
  return (fraction < 0.0995 and "%.1f%%" or "%.0f%%"):format(fraction * 100)
end

---@param ratio number
---@return string
function units.ratio(ratio)
  return (ratio < 99.95 and "%.2f×" or "%.0f×"):format(ratio)
end

--- The value of an option or a parameter.
---@param value any
---@return string
function units.value(value)
  local integer = math.type(value) and math.tointeger(value)
  if integer then
    return units.count(integer)
  elseif value == math.huge then
    return "unlimited"
  elseif type(value) == "table" or type(value) == "function" then
    return "(" .. type(value) .. ")"
  end
  return tostring(value)
end

return units
