--- What the viewer knows about the VM's methods.
local core = require "gcsim.core"
local text = require "gcsim.format.text"

local calls = {}

local read = core.methods

--- Those that can change what the picture shows, but for `scope`: see Recorder:notice_scope.
calls.METHODS = {}
for name in
  ([[push push_int push_pair push_record push_weak push_ephemeron build churn pop
  get set set_root set_label set_finalizer set_strategy set_threshold collect step
  load replay capture]]):gmatch("%S+")
do
  table.insert(calls.METHODS, name)
end

--- False once a scenario has closed the VM, and during a callback, which may only read it.
---@param vm gcsim.VM
---@return boolean
function calls.can_change(vm)
  return (pcall(read.pop, vm, 0))
end

--- A `get` is a step only on a weak object, where the collector has a say in what it finds.
---@param vm gcsim.VM
---@param call gcsim.Call
---@return boolean
function calls.is_shown(vm, call)
  if call.method == "get" then
    local _, kind = pcall(read.kind, vm, call.arguments[1])
    return (kind == "weak" or kind == "ephemeron") and calls.can_change(vm)
  end
  return call.method ~= "on_collect" and calls.can_change(vm)
end

--- What a call asks for in bulk, so that it can be refused before the work is done.
---@param call gcsim.Call
---@return number objects
---@return number slots
function calls.size(call)
  local method = call.method
  local count = call.arguments[method == "build" and 2 or 1]
  count = math.type(count) and count or 0
  local objects = (method == "build" or method == "churn") and count or 0
  return objects, method == "push_record" and count or 0
end

--- The call as Lua, with each handle as the number that the picture gives its object.
---@param vm gcsim.VM
---@param call gcsim.Call
---@return string
function calls.code(vm, call)
  local words = {}
  for index = 1, call.arguments.n do
    local value = call.arguments[index]
    local is_handle, id = pcall(read.id, vm, value)
    local kind = type(value)
    words[index] = is_handle and "#" .. id
      or kind == "string" and '"' .. text.line(value) .. '"'
      or (kind == "number" or kind == "boolean" or kind == "nil") and tostring(value)
      or "…"
  end
  return ("vm:%s(%s)"):format(call.method, table.concat(words, ", "))
end

--- Tells of a call that has returned, where a snapshot cannot.
---@param timeline gcsim.Timeline
---@param vm gcsim.VM
---@param call gcsim.Call
---@param result any
---@return any[]? remark A template and its arguments.
function calls.remark(timeline, vm, call, result)
  local method, first, second = call.method, table.unpack(call.arguments, 1, 2)
  if method == "get" then
    local found = result and read.id(vm, result) or 0
    return { "Reads a weak slot of @, and finds @.", read.id(vm, first), found }
  elseif method == "set_finalizer" then
    local id = read.id(vm, first)
    timeline:set("finalizer", id, second ~= nil)
    return { second and "Gives @ a finalizer." or "Takes away the finalizer of @.", id }
  elseif method == "set_strategy" then
    return { "The next collection will mark with the strategy $.", read.strategy(vm) }
  elseif method == "set_threshold" then
    return { "The threshold is now $.", first == math.huge and "unlimited" or first }
  end
end

return calls
