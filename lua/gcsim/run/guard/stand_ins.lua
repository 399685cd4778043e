--- Stand-ins for the functions of Lua's library by which code could get away from its guard, or
--- hide its work.
local places = require "gcsim.run.guard.places"

-- All that runs while the user's globals are in place.
local rawget, rawset, setmetatable, type, xpcall = rawget, rawset, setmetatable, type, xpcall
local insert, remove, math_type, rawlen = table.insert, table.remove, math.type, rawlen
local sethook = debug.sethook

local stand_ins = {}

--- A finalizer would run with no hook, and perhaps long after its program, so none is registered.
---@param t table
---@param metatable? table
---@return table
local function set_metatable_without_gc(t, metatable)
  local finalizer = type(metatable) == "table" and rawget(metatable, "__gc")
  if not metatable or not finalizer then
    return setmetatable(t, metatable)
  end
  setmetatable(t, rawset(metatable, "__gc", nil))
  rawset(metatable, "__gc", finalizer)
  return t
end

---@param guard gcsim.Guard
---@return gcsim.Change[]
function stand_ins.under(guard)
  -- Lua blames this file for a wrong argument, so before such a call the guard notes the caller.
  local function note_caller()
    guard.raised_at = places.innermost()
  end
  local function guarded_setmetatable(t, metatable)
    if type(t) ~= "table" or type(metatable) ~= "table" then
      note_caller()
    end
    return set_metatable_without_gc(t, metatable)
  end
  local function exit()
    guard:halt("exit")
    sethook(guard.hook, "", 1)
  end
  -- Lua runs a message handler with no hook when the error comes from a hook.
  local function guarded_xpcall(f, handler, ...)
    return xpcall(f, function(problem)
      return guard.stop and problem or handler(problem)
    end, ...)
  end
  local function guarded(start)
    return function(body)
      if type(body) ~= "function" then
        note_caller()
      end
      return start(guard:watched(body))
    end
  end
  -- One instruction can shift a whole table, as in a queue that takes from the front.
  local function charge_shift(t, position)
    local shifted = type(t) == "table" and math_type(position) == "integer" and rawlen(t) - position
    if shifted and shifted >= -1 and position > 0 then
      guard:charge(shifted + 1)
    else
      note_caller()
    end
  end
  local function charged_insert(t, ...)
    local position, value = ...
    if value ~= nil or type(t) ~= "table" then
      charge_shift(t, position)
    end
    return insert(t, ...)
  end
  local function charged_remove(t, position)
    if position or type(t) ~= "table" then
      charge_shift(t, position)
    end
    return remove(t, position)
  end
  return {
    { table, "insert", charged_insert },
    { table, "remove", charged_remove },
    { os, "exit", exit },
    { debug, "sethook", function() end },
    { _G, "setmetatable", guarded_setmetatable },
    { _G, "xpcall", guarded_xpcall },
    { coroutine, "create", guarded(coroutine.create) },
    { coroutine, "wrap", guarded(coroutine.wrap) },
  }
end

return stand_ins
