--- JSON on one line, valid whatever users put in their parameters, with keys in a fixed order.
local dkjson = require "dkjson"
local tables = require "gcsim.tables"
local text = require "gcsim.format.text"

local json = {}

local OBJECT = {}

--- Marks a table as an object, which matters when it is empty.
---@param t table
---@return table
function json.object(t)
  return setmetatable(tables.merge(t), OBJECT)
end

--- Hides a number from dkjson, which would take `{ n = 5 }` for a list of five nulls.
local HIDDEN = {
  __tojson = function(box)
    return dkjson.encode(box[1])
  end,
}

--- A copy that holds only what dkjson can write, and tells it the order of the keys.
---@param value any
---@param first? string[]
---@param enclosing table<table, true?>
---@return any
local function prepared(value, first, enclosing)
  local kind = type(value)
  if kind == "number" or kind == "boolean" or kind == "nil" then
    return value
  elseif kind ~= "table" or enclosing[value] then
    return text.utf8(kind == "string" and value or "(" .. kind .. ")")
  end
  enclosing[value] = true
  local copy, count = {}, 0
  for key, item in pairs(value) do
    copy[key] = prepared(item, nil, enclosing)
    count = math.type(key) == "integer" and count + 1 or math.huge
  end
  enclosing[value] = nil
  if count == #copy and getmetatable(value) ~= OBJECT then
    return copy
  end
  local object = {}
  for key, item in pairs(copy) do
    object[text.utf8(tostring(key))] = key == "n" and setmetatable({ item }, HIDDEN) or item
  end
  return setmetatable(object, { __jsontype = "object", __jsonorder = tables.keys(object, first) })
end

--- Infinities and NaN become null. A function, or a table inside itself, becomes its type's name.
---@param value any
---@param first? string[] Keys of `value` to put first; other keys are sorted.
---@return string
function json.encode(value, first)
  return dkjson.encode(prepared(value, first, {})) --[[@as string]]
end

return json
