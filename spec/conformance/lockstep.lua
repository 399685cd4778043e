-- Makes each call on a VM and on the model, and raises an error where they part.
--
-- The model does not know when a collector pauses. After a full collection the two must agree
-- exactly. After any other pause, and after frees without one, the model checks that only garbage
-- was freed, cleared or finalized, and then does the same.
--
-- An incremental cycle judges an object in one slice, and clears its weak references and runs its
-- finalizer in later ones. That may happen to any suspect: an object that was garbage at some slice
-- of the cycle, even if the script has stored it again since.
--
-- A value here is an object of the model, an integer or nil.
local Model = require "spec.conformance.model"
local configurations = require "spec.support.configurations"
local shapes = require "spec.support.shapes"

local Lockstep = {}
Lockstep.__index = Lockstep

local function expect(holds, format, ...)
  if not holds then
    error(format:format(...), 2)
  end
end

local function handle_of(value)
  return type(value) == "table" and value.handle or value
end

function Lockstep.new(vm)
  local self = setmetatable({ vm = vm, model = Model.new(), suspects = {}, cycles = 0 }, Lockstep)
  vm:on_collect(function(record)
    self.first_pause = self.first_pause or record.kind
  end)
  return self
end

-- Gives the model's new objects their handles. Others must never change theirs.
function Lockstep:read_objects()
  local vm, by_id, alive, last_id = self.vm, {}, {}, 0
  for _, object in ipairs(self.model.objects) do
    by_id[object.id] = object
  end
  for handle in vm:objects() do
    local id = vm:id(handle)
    local object = by_id[id]
    expect(object, "object %d should have been freed", id)
    expect(id > last_id, "objects() gave %d after %d", id, last_id)
    expect(handle == (object.handle or handle), "object %d changed its handle", id)
    object.handle, alive[object], last_id = handle, true, id
  end
  return alive
end

-- Clears a weak object if the VM has done so for a suspect.
function Lockstep:settle(object)
  local vm, handle = self.vm, object.handle
  if Model.is_weak(object) and self.suspects[object[1]] and vm:is_alive(handle) then
    if not vm:get(handle, 1) then
      object[1], object[2] = nil, nil
    end
  end
end

function Lockstep:settle_all()
  for _, object in ipairs(self.model.objects) do
    self:settle(object)
  end
end

-- Whether a finalizer may be due already, which makes its object a root.
function Lockstep:may_have_doomed()
  for object in pairs(self.suspects) do
    if object.finalizer then
      return true
    end
  end
  return false
end

function Lockstep:note_suspects(operands)
  local safe = self.model:reachable(operands)
  local garbage = {}
  for _, object in ipairs(self.model.objects) do
    if not safe[object] then
      garbage[object], self.suspects[object] = true, true
    end
  end
  return garbage
end

-- Does what the VM did, if it touched nothing in the set `safe`.
function Lockstep:follow(safe)
  local alive = self:read_objects()
  for _, object in ipairs(self.model.objects) do
    if not alive[object] then
      expect(not safe[object], "object %d was freed too soon", object.id)
      expect(not object.finalizer, "object %d was freed before its finalizer ran", object.id)
    elseif Model.is_weak(object) and object[1] and not self.vm:get(object.handle, 1) then
      expect(not safe[object[1]], "object %d lost a reachable target", object.id)
      object[1], object[2] = nil, nil
    end
  end
  self.model:keep(alive)
end

-- Garbage that is not yet freed must be whole too, since a script may store it again.
function Lockstep:compare()
  local vm, model = self.vm, self.model
  expect(vm:count() == #model.objects, "count() is %d, not %d", vm:count(), #model.objects)
  for _, object in ipairs(model.objects) do
    local handle, id = object.handle, object.id
    expect(vm:is_alive(handle), "object %d was freed", id)
    expect(not object.value or vm:value(handle) == object.value, "int %d changed", id)
    for slot = 1, object.size do
      local child = object[slot]
      expect(not (child and child.freed), "slot %d of object %d dangles", slot, id)
      expect(vm:get(handle, slot) == handle_of(child), "slot %d of object %d is wrong", slot, id)
    end
  end
  expect(vm:height() == #model.stack, "height() is %d, not %d", vm:height(), #model.stack)
  for i, object in ipairs(model.stack) do
    expect(vm:peek(#model.stack - i + 1) == handle_of(object or nil), "entry %d is wrong", i)
  end
  for name, object in pairs(model.roots) do
    expect(vm:root(name) == object.handle, "root %s is wrong", name)
  end
end

local function ids_of(objects)
  local ids = {}
  for i, object in ipairs(objects) do
    ids[i] = object.id
  end
  return table.concat(ids, " ")
end

function Lockstep:follow_finalizers(safe)
  local last_id = 0
  for _, object in ipairs(self.finalized) do
    expect(object.finalizer, "the finalizer of object %d ran twice, or once removed", object.id)
    expect(self.suspects[object] or not safe[object], "reachable object %d finalized", object.id)
    expect(object.id > last_id, "finalizers ran in the order %s", ids_of(self.finalized))
    if object.finalizer == "resurrect" then
      self.model.roots.resurrected = object
    end
    object.finalizer, last_id = nil, object.id
  end
end

-- Calls vm:method(...), which allocates `allocations` objects, and then `apply(result)`, which does
-- the same to the model. Every pause in the call saw the heap as it was before the call.
function Lockstep:call(allocations, apply, method, ...)
  local vm, model = self.vm, self.model
  local arguments, operands = table.pack(...), {}
  for i = 1, arguments.n do
    if type(arguments[i]) == "table" then
      operands[#operands + 1] = arguments[i]
    end
    arguments[i] = handle_of(arguments[i])
  end
  self.first_pause, self.finalized = nil, {}
  local result = vm[method](vm, table.unpack(arguments, 1, arguments.n))

  local sliced = self.first_pause == "step" and configurations.traits[vm:collector()].slices
  local garbage = sliced and self:note_suspects(operands)
  local cycles = self.first_pause and vm:stats().collections or self.cycles
  -- Reading a weak slot shades its target, so looking after every slice would hide faults.
  local changed = cycles > self.cycles
    or #self.finalized > 0
    or vm:count() ~= #model.objects + allocations
  if not changed then
    return apply(result)
  end

  self:settle_all()
  local safe = model:reachable(operands)
  local exact = self.first_pause == "full" and method ~= "churn" and not self:may_have_doomed()
  if exact then
    local due, ran = ids_of(model:collect(operands)), ids_of(self.finalized)
    expect(due == ran, "the finalizers of [%s] ran, not those of [%s]", ran, due)
  end
  local object = apply(result)
  self:follow_finalizers(safe)
  if not exact then
    self:follow(safe)
  end
  self:compare()
  if cycles > self.cycles then
    -- A call with several allocations may have begun the next cycle.
    self.cycles, self.suspects = cycles, allocations > 1 and garbage or {}
  end
  return object
end

local function count_integers(...)
  local count = 0
  for i = 1, select("#", ...) do
    count = count + (math.type((select(i, ...))) and 1 or 0)
  end
  return count
end

-- The object for a value. For an integer that is a new int, whose handle `find` returns.
function Lockstep:box(value, find, ...)
  if type(value) ~= "number" then
    return value
  end
  local int = self.model:allocate("int", 0, 16)
  int.value, int.handle = value, find(self.vm, ...)
  return int
end

function Lockstep:born(handle, kind, size, bytes)
  local object = self.model:allocate(kind, size, bytes)
  expect(self.vm:id(handle) == object.id, "object %d has the id %d", object.id, self.vm:id(handle))
  object.handle = handle
  self.model:push(object)
  return object
end

function Lockstep:push_int(n)
  return self:call(1, function(handle)
    local int = self:born(handle, "int", 0, 16)
    int.value = n
    return int
  end, "push_int", n)
end

function Lockstep:push_record(size, bytes)
  return self:call(1, function(handle)
    return self:born(handle, "record", size, bytes or 8 + 8 * size)
  end, "push_record", size, bytes)
end

-- A pair, a weak reference or an ephemeron of the values.
function Lockstep:push_holder(kind, ...)
  local values = table.pack(...)
  return self:call(1 + count_integers(...), function(handle)
    for slot = 1, values.n do
      values[slot] = self:box(values[slot], self.vm.get, handle, slot)
    end
    local object = self:born(handle, kind, values.n, 8 + 8 * values.n)
    return table.move(values, 1, values.n, 1, object)
  end, "push_" .. kind, ...)
end

function Lockstep:pair_top_two()
  return self:call(1, function(handle)
    local right = self.model:pop()
    local left = self.model:pop()
    local pair = self:born(handle, "pair", 2, 24)
    pair[1], pair[2] = left, right
    return pair
  end, "push_pair")
end

function Lockstep:push(value)
  self:call(count_integers(value), function(handle)
    self.model:push(self:box(value, self.vm.peek))
    expect(handle == self.vm:peek(), "push returned another handle")
  end, "push", value)
end

function Lockstep:pop(n)
  return self:call(0, function(handle)
    local top = self.model:pop()
    expect(handle == handle_of(top), "pop returned another handle")
    for _ = 2, n do
      self.model:pop()
    end
    return top
  end, "pop", n)
end

function Lockstep:get(object, slot)
  self:settle(object)
  local child = object[slot]
  local found = self.vm:get(object.handle, slot)
  expect(found == handle_of(child), "slot %d of object %d is wrong", slot, object.id)
  return child
end

function Lockstep:set(object, slot, value)
  self:call(count_integers(value), function()
    object[slot] = self:box(value, self.vm.get, object.handle, slot)
  end, "set", object, slot, value)
end

function Lockstep:set_root(name, value)
  self:call(count_integers(value), function()
    self.model.roots[name] = self:box(value, self.vm.root, name)
  end, "set_root", name, value)
end

-- `action` is "note", "resurrect" or nil.
function Lockstep:set_finalizer(object, action)
  object.finalizer = action
  self.vm:set_finalizer(object.handle, action and function(handle)
    expect(handle == object.handle, "the finalizer of object %d got another handle", object.id)
    self.finalized[#self.finalized + 1] = object
    if action == "resurrect" then
      self.vm:set_root("resurrected", handle)
    end
  end)
end

function Lockstep:build(shape, n, seed)
  self:call(n, function()
    local root, links = shapes.links(shape, n, seed)
    local built = {}
    for i = 0, n - 1 do
      built[i] = self.model:allocate("pair", 2, 24)
    end
    for i = 0, n - 1 do
      built[i][1], built[i][2] = built[links[i][1]], built[links[i][2]]
    end
    self.model:push(built[root])
    self:read_objects()
  end, "build", shape, n, seed)
end

function Lockstep:churn(n)
  self:call(n, function()
    for _ = 1, n do
      self.model:allocate("int", 0, 16)
    end
    self:read_objects()
  end, "churn", n)
end

-- `method` is "collect" or "step".
function Lockstep:pause(method, ...)
  local before = self.vm:count()
  local record = self:call(0, function(record)
    return record
  end, method, ...)
  local after = #self.model.objects
  local figures = ("%d - %d = %d"):format(record.before, record.freed, record.live)
  local wanted = ("%d - %d = %d"):format(before, before - after, after)
  expect(figures == wanted, "the record says %s, not %s", figures, wanted)
end

-- Checks all else that the VM can say about its objects.
function Lockstep:audit()
  local vm, model = self.vm, self.model
  self:read_objects()
  self:settle_all()
  self:compare()
  local reachable, bytes = model:reachable(), 0
  for _, object in ipairs(model.objects) do
    local handle, id = object.handle, object.id
    expect(vm:kind(handle) == object.kind, "object %d is of another kind", id)
    expect(vm:slots(handle) == object.size, "object %d has another number of slots", id)
    expect(vm:bytes(handle) == object.bytes, "object %d has another size", id)
    bytes = bytes + object.bytes
  end
  -- Each of these questions walks the heap, so they are asked of a sample.
  for i = 1, #model.objects, #model.objects // 8 + 1 do
    local object = model.objects[i]
    local wanted = reachable[object] or false
    if wanted or not self:may_have_doomed() then
      expect(vm:is_reachable(object.handle) == wanted, "is_reachable(%d) is wrong", object.id)
      expect((vm:why(object.handle) ~= nil) == wanted, "why(%d) is wrong", object.id)
    end
  end
  local stats = vm:stats()
  local totals = { bytes = bytes, objects = #model.objects, allocated = model.allocated }
  totals.freed = totals.allocated - totals.objects
  for name, total in pairs(totals) do
    expect(stats[name] == total, "stats().%s is %d, not %d", name, stats[name], total)
  end
end

return Lockstep
