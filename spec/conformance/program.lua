-- Seeded random programs. They take any object that is not yet freed, so they also store handles to
-- garbage again.
local Lockstep = require "spec.conformance.lockstep"
local Model = require "spec.conformance.model"
local shapes = require "spec.support.shapes"

local SHAPES = { "list", "tree", "shuffled", "random" }
local RECORD_SIZES = { 0, 1, 1, 2, 3, 3, 4, 5, 7, 8, 9, 16, 17, 33, 70 }
local TALLEST_STACK = 24

local function operations(lockstep, draw, most_bytes)
  local model = lockstep.model

  local function one_of(list)
    return list[draw(#list) + 1]
  end

  local function any_object()
    return model.objects[1] and one_of(model.objects)
  end

  -- Half are a short walk from the stack, as in a real program.
  local function some_object()
    local object = draw(2) == 0 and model.stack[1] and one_of(model.stack)
    for _ = 1, draw(4) do
      if object and object.size > 0 then
        object = lockstep:get(object, draw(object.size) + 1) or object
      end
    end
    return object or any_object()
  end

  local function some_value()
    local choice = draw(8)
    if choice == 0 then
      return nil
    end
    return choice == 1 and draw(1000) - 500 or some_object()
  end

  local function strong_slot()
    for _ = 1, 4 do
      local object = some_object()
      if object and object.size > 0 and not Model.is_weak(object) then
        return object, draw(object.size) + 1
      end
    end
  end

  local ops = {}

  function ops.int()
    lockstep:push_int(draw(1 << 30) << 33)
  end

  function ops.pair()
    if #model.stack >= 2 and draw(2) == 0 then
      lockstep:pair_top_two()
    else
      lockstep:push_holder("pair", some_value(), (some_value()))
    end
  end

  function ops.record()
    local size = draw(100) == 0 and draw(3000) or one_of(RECORD_SIZES)
    lockstep:push_record(size, draw(4) == 0 and 8 + 8 * size + draw(most_bytes) or nil)
  end

  function ops.build()
    lockstep:build(one_of(SHAPES), 1 + draw(12), draw(1000))
  end

  function ops.churn()
    lockstep:churn(draw(20))
  end

  function ops.push()
    lockstep:push(some_value())
  end

  function ops.pop()
    if #model.stack > 0 then
      lockstep:pop(draw(8) == 0 and 1 + draw(#model.stack) or 1)
    end
  end

  function ops.set()
    local object, slot = strong_slot()
    if object then
      lockstep:set(object, slot, some_value())
    end
  end

  function ops.store_top()
    local object, slot = strong_slot()
    if object and #model.stack > 0 then
      lockstep:set(object, slot, lockstep:pop(1))
    end
  end

  -- Moves a reference and erases the original, which is how a marker comes to lose an object.
  function ops.move()
    local from, slot = strong_slot()
    local to, to_slot = strong_slot()
    if from and to then
      local child, choice = lockstep:get(from, slot), draw(4)
      if choice == 0 then
        lockstep:push(child)
      elseif choice == 1 then
        lockstep:set_root("moved", child)
      else
        lockstep:set(to, to_slot, child)
      end
      lockstep:set(from, slot, nil)
    end
  end

  function ops.root()
    local name, value = one_of { "a", "b", "c", "moved", "resurrected" }, some_value()
    -- A finalizer may replace that root before the lockstep has seen a new int in it.
    lockstep:set_root(name, name ~= "resurrected" and value or nil)
  end

  function ops.weak()
    lockstep:push_holder("weak", some_value())
  end

  function ops.ephemeron()
    lockstep:push_holder("ephemeron", some_object() or 1, some_value())
  end

  function ops.set_weak()
    for _ = 1, 8 do
      local object = some_object()
      if object and Model.is_weak(object) then
        lockstep:settle(object)
        return lockstep:set(object, object[1] and draw(object.size) + 1 or 1, some_object())
      end
    end
  end

  function ops.finalizer()
    local object = some_object()
    if object then
      lockstep:set_finalizer(object, one_of { "note", "note", "resurrect", false } or nil)
    end
  end

  function ops.step()
    lockstep:pause("step")
  end

  function ops.minor()
    lockstep:pause("collect", "minor")
  end

  function ops.collect()
    lockstep:pause("collect")
  end

  function ops.audit()
    lockstep:audit()
  end

  return ops
end

-- Runs `length` operations on the VM, drawn by `weights`, a table from their names to integers.
return function(vm, seed, length, weights, most_bytes)
  local lockstep, draw = Lockstep.new(vm), shapes.generator(seed)
  local ops, deck = operations(lockstep, draw, most_bytes or 1 << 20), {}
  for name, weight in pairs(weights) do
    for _ = 1, weight do
      deck[#deck + 1] = name
    end
  end
  table.sort(deck)

  for i = 1, length do
    local name = #lockstep.model.stack > TALLEST_STACK and "pop" or deck[draw(#deck) + 1]
    local ok, message = pcall(ops[name])
    if not ok then
      error(("seed %d, operation %d (%s): %s"):format(seed, i, name, message), 0)
    end
  end
  for _ = 1, 2 do
    lockstep:audit()
    lockstep:pause("collect")
  end
  lockstep:audit()
end
