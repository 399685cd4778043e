--- A profile in pprof's format: a protocol buffer, which its readers take uncompressed too.
local text = require "gcsim.format.text"

local pprof = {}

-- The numbers of the fields, from pprof's profile.proto. A message's own fields count from 1.
local SAMPLE_TYPE, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING = 1, 2, 3, 4, 5, 6
local PERIOD_TYPE, PERIOD, DEFAULT_SAMPLE_TYPE = 11, 12, 14

local VALUES = {
  { field = "objects", name = "alloc_objects", unit = "count" },
  { field = "bytes", name = "alloc_space", unit = "bytes" },
  { field = "live_objects", name = "inuse_objects", unit = "count" },
  { field = "live_bytes", name = "inuse_space", unit = "bytes" },
}

--- Seven bits to a byte, the lowest first.
---@param number integer
---@return string
local function varint(number)
  return number < 0x80 and string.char(number)
    or string.char(number & 0x7F | 0x80) .. varint(number >> 7)
end

---@param number integer
---@param value integer|string
---@return string
local function field(number, value)
  if type(value) == "string" then
    return varint(number << 3 | 2) .. varint(#value) .. value
  end
  return varint(number << 3) .. varint(value)
end

--- A message whose fields are numbered from 1. False leaves one out.
---@param values (integer|string|false)[]
---@return string
local function message(values)
  local fields = {}
  for number, value in ipairs(values) do
    fields[number] = value and field(number, value) or ""
  end
  return table.concat(fields)
end

---@param counted gcsim.CountedStacks
---@param sample integer
---@return string
function pprof.encode(counted, sample)
  local parts, strings, string_count = {}, {}, 0
  local function add(number, value)
    parts[#parts + 1] = field(number, value)
  end
  local function intern(string)
    if not strings[string] then
      strings[string], string_count = string_count, string_count + 1
      add(STRING, text.line(string))
    end
    return strings[string]
  end
  intern ""

  for _, value in ipairs(VALUES) do
    add(SAMPLE_TYPE, message { intern(value.name), intern(value.unit) })
  end
  add(DEFAULT_SAMPLE_TYPE, intern "inuse_space")
  add(PERIOD_TYPE, message { intern "space", intern "bytes" })
  add(PERIOD, sample)
  -- It says that functions, files and lines are given, or pprof would look for a binary.
  add(MAPPING, message { 1, false, false, false, intern "lua", false, 1, 1, 1 })

  -- A function goes by where it is defined. Its name may differ from run to run, and then pprof
  -- would not match it up in a difference.
  for id, func in ipairs(counted.functions) do
    local name = func.line > 0 and func.source .. ":" .. func.line or func.source
    add(FUNCTION, message { id, intern(name), false, intern(func.source), func.line })
  end
  for id, line in ipairs(counted.lines) do
    add(LOCATION, message { id, 1, false, message { line.func, line.line } })
  end

  local locations, tallies = { [0] = "" }, counted.tallies
  for stack, line in ipairs(counted.line) do
    locations[stack] = varint(line) .. locations[counted.callers[stack]]
  end
  for index, stack in ipairs(tallies.stack) do
    local values = {}
    for position, value in ipairs(VALUES) do
      values[position] = varint(tallies[value.field][index])
    end
    local label = message { intern "type", intern(tallies.type[index]) }
    add(SAMPLE, message { locations[stack], table.concat(values), label })
  end
  return table.concat(parts)
end

return pprof
