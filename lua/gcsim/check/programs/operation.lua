--- One line of a program: a method of the VM or a routine, and its arguments.
local routines = require "gcsim.check.programs.routines"
local tables = require "gcsim.tables"

local operations = {}

--- The verb, then its arguments. `false` stands for nil, and `{ name }` for what the operation of
--- that name returned. Names stay the same when the shrinker drops other operations.
---@class gcsim.Operation
---@field [integer] any
---@field name? integer|string

---@class gcsim.Program
---@field title string
---@field options table
---@field operations gcsim.Operation[]
---@field large? boolean Whether a collection at each allocation would take too long.
---@field patience? number Scales the watchdog's limits, for one that is known to take long.
---@field demand? gcsim.Fault The fault, if its claim is false when the program has ended.
---@field legal? boolean Whether it is known to keep the VM's rules, without the model.

--- Where each verb takes values: a handle, nil, or an integer for which an int is allocated.
---@type table<string, integer[]>
operations.VALUES = {
  push = { 2 },
  push_pair = { 2, 3 },
  push_weak = { 2 },
  push_ephemeron = { 3 },
  set = { 4 },
  set_root = { 3 },
}

--- Whether it asks for a pause.
---@param operation gcsim.Operation
---@return boolean
function operations.pauses(operation)
  return operation[1] == "collect" or operation[1] == "step" or operation[1] == "finish_cycle"
end

--- Whether it leaves exactly the reachable objects.
---@param operation gcsim.Operation
---@return boolean
function operations.collects_fully(operation)
  return operation[1] == "collect" and not operation[2]
end

--- Whether some configuration frees objects during it.
---@param operation gcsim.Operation
---@return boolean
function operations.may_free(operation)
  local verb = operation[1]
  if verb == "push" or verb == "set" or verb == "set_root" then
    return type(operation[#operation]) == "number"
  end
  return verb ~= "pop" and verb ~= "pop_all"
end

--- A copy with one argument replaced.
---@param operation gcsim.Operation
---@param position integer
---@param argument any
---@return gcsim.Operation
function operations.with(operation, position, argument)
  return tables.merge(operation, { [position] = argument })
end

---@param operation gcsim.Operation
---@param vm gcsim.VM|gcsim.Model
---@param named table What earlier operations returned. It gets this one's result.
function operations.perform(operation, vm, named)
  local arguments = {}
  for position = 2, #operation do
    local argument = operation[position]
    arguments[position] = type(argument) == "table" and named[argument[1]] or argument or nil
  end
  local call = routines[operation[1]] or vm[operation[1]] --[[@as function]]
  local result = call(vm, table.unpack(arguments, 2, #operation))
  if operation.name then
    named[operation.name] = result
  end
end

return operations
