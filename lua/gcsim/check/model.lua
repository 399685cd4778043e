--- What a VM must hold after each operation, in plain Lua that shares nothing with the core.
---
--- It frees an object at the first moment at which any configuration may, and admits no operation
--- on a freed one. So a program that it admits is right under every collector and policy.
local operations = require "gcsim.check.programs.operation"
local tables = require "gcsim.tables"

local models = {}

--- Its slots are its array part, with `false` for nil.
---@class gcsim.ModelObject
---@field [integer] gcsim.ModelObject|false
---@field id integer
---@field kind string
---@field bytes integer
---@field value? integer
---@field epoch integer It is alive while this is the model's epoch.

---@class gcsim.Model
---@field stack (gcsim.ModelObject|false)[]
---@field roots table<string, gcsim.ModelObject|false>
---@field named table<any, gcsim.ModelObject> What each operation returned.
---@field objects gcsim.ModelObject[] Those that are alive.
---@field allocated integer
---@field epoch integer
local Model = {}
Model.__index = Model

local SLOT_NUMBERS = { left = 1, right = 2 }

---@return gcsim.Model
function models.new()
  local empty = { stack = {}, roots = {}, named = {}, objects = {} }
  empty.allocated, empty.epoch = 0, 0
  return setmetatable(empty, Model)
end

---@param object gcsim.ModelObject
---@return boolean
function models.is_weak(object)
  return object.kind == "weak" or object.kind == "ephemeron"
end

---@param kind string
---@param bytes integer
---@param object table Its slots.
---@return gcsim.ModelObject
function Model:allocate(kind, bytes, object)
  self.allocated = self.allocated + 1
  object.id, object.kind, object.bytes, object.epoch = self.allocated, kind, bytes, self.epoch
  self.objects[#self.objects + 1] = object
  return object
end

---@param value gcsim.ModelObject|integer|false|nil
---@return gcsim.ModelObject|false
function Model:take(value)
  if type(value) == "number" then
    return self:allocate("int", 16, { value = value })
  end
  return value --[[@as gcsim.ModelObject?]] or false
end

--- Frees all that neither a root nor an operand leads to, and clears the weak slots that led there.
---@param operands gcsim.ModelObject[]
function Model:free_garbage(operands)
  local epoch, found, weak, scanned = self.epoch + 1, {}, {}, 0
  local function reach(object)
    if object and object.epoch ~= epoch then
      object.epoch, found[#found + 1] = epoch, object
    end
  end
  for _, roots in ipairs { self.stack, operands } do
    for _, root in ipairs(roots) do
      reach(root)
    end
  end
  for _, name in ipairs(tables.keys(self.roots)) do
    reach(self.roots[name])
  end
  while scanned < #found do
    repeat
      scanned = scanned + 1
      local object = found[scanned]
      if models.is_weak(object) then
        weak[#weak + 1] = object
      else
        for slot = 1, #object do
          reach(object[slot])
        end
      end
    until scanned == #found
    for _, object in ipairs(weak) do
      reach(object[1] and object[1].epoch == epoch and object[2])
    end
  end
  for _, object in ipairs(weak) do
    if object[1] and object[1].epoch ~= epoch then
      table.move({ false, false }, 1, #object, 1, object)
    end
  end
  self.epoch, self.objects = epoch, found
end

--- The object that the operation of this name returned, if a program may still use it.
---@param name any
---@return gcsim.ModelObject?
function Model:usable(name)
  local object = self.named[name]
  return object and object.epoch == self.epoch and object or nil
end

--- Performs an operation, unless it breaks the VM's rules.
---@param operation gcsim.Operation
---@return gcsim.Operation? performed With a slot past the end changed to the last.
function Model:admit(operation)
  local verb, operands = operation[1], {}
  for _, argument in ipairs(operation) do
    if type(argument) == "table" then
      if not self:usable(argument[1]) then
        return nil
      end
      operands[#operands + 1] = self:usable(argument[1])
    end
  end
  if verb == "pop" and #self.stack == 0 then
    return nil
  elseif verb == "set" and (#operands[1] == 0 or models.is_weak(operands[1])) then
    return nil
  elseif verb == "set" and operation[3] > #operands[1] then
    operation = operations.with(operation, 3, #operands[1])
  end
  if operations.may_free(operation) then
    self:free_garbage(operands)
  end
  -- How much `fill` pushes depends on the collector. Without it, the model only frees sooner.
  if not operations.pauses(operation) and verb ~= "fill" then
    operations.perform(operation, self, self.named)
  end
  return operation
end

-- The VM's methods, as far as operations use them.

function Model:push(value)
  self.stack[#self.stack + 1] = self:take(value)
  return self:peek()
end

function Model:push_int(value)
  return self:push(value)
end

function Model:push_pair(left, right)
  return self:push(self:allocate("pair", 24, { self:take(left), self:take(right) }))
end

function Model:push_weak(target)
  return self:push(self:allocate("weak", 16, { self:take(target) }))
end

function Model:push_ephemeron(key, value)
  return self:push(self:allocate("ephemeron", 24, { self:take(key), self:take(value) }))
end

function Model:push_record(count, bytes)
  local slots = {}
  for slot = 1, count do
    slots[slot] = false
  end
  return self:push(self:allocate("record", bytes or (8 + 8 * count), slots))
end

function Model:height()
  return #self.stack
end

function Model:peek(depth)
  return self.stack[#self.stack + 1 - (depth or 1)]
end

function Model:pop(count)
  local top = self:peek()
  for _ = 1, count or 1 do
    self.stack[#self.stack] = nil
  end
  return top
end

function Model:set(object, slot, value)
  object[SLOT_NUMBERS[slot] or slot] = self:take(value)
end

function Model:collect()
  self:free_garbage {}
end

function Model:set_root(name, value)
  self.roots[name] = self:take(value)
end

return models
