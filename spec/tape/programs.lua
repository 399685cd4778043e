-- Seeded random programs that can be taped.
local programs = {}

local INTEGERS = { 0, -1, 127, 128, math.maxinteger, math.mininteger }
local SHAPES = { "list", "tree", "shuffled", "random" }

local function one_of(list)
  return list[math.random(#list)]
end

local Run = {}
Run.__index = Run

-- It keeps more handles than a tape has registers. Unless it is careless, the keeper has them too.
function Run:remember(object)
  local place = math.random(self.variables)
  if object and math.random() >= self.carelessness then
    self.vm:set(self.keeper, place, object)
  end
  self.known[place] = object or self.known[place]
  self.latest = object or self.latest
end

function Run:object()
  return math.random(3) == 1 and self.latest
    or self.known[math.random(self.variables)]
    or self.keeper
end

function Run:value()
  local choice = math.random(6)
  return choice == 1 and one_of(INTEGERS) or choice > 2 and self:object() or nil
end

function Run:strong_slot()
  local vm, object = self.vm, self:object()
  local kind = vm:kind(object)
  if object ~= self.keeper and (kind == "pair" or kind == "record") and vm:slots(object) > 0 then
    return object, math.random(vm:slots(object))
  end
end

local function push_tree(vm, depth)
  if depth == 0 then
    return vm:push_pair(nil, nil)
  end
  push_tree(vm, depth - 1)
  push_tree(vm, depth - 1)
  return vm:push_pair()
end

-- The keeper is the bottom of the stack, and stays there.
local COMMON = {
  function(run, vm)
    run:remember(vm:push_pair(run:value(), run:value()))
  end,
  function(run, vm)
    run:remember(push_tree(vm, math.random(0, 3)))
  end,
  function(run, vm)
    run:remember(vm:push_record(math.random(0, 5), math.random(2) == 1 and math.random(200) or nil))
  end,
  function(run, vm)
    run:remember(math.random(2) == 1 and vm:push(run:value()) or vm:push_int(one_of(INTEGERS)))
  end,
  function(run, vm)
    if vm:height() > 1 then
      run:remember(vm:pop(math.random(0, vm:height() - 1)))
    end
  end,
  function(run, vm)
    local object, slot = run:strong_slot()
    if object then
      vm:set(object, slot, run:value())
    end
  end,
  function(run, vm)
    local object, slot = run:strong_slot()
    run:remember(object and vm:get(object, slot))
  end,
}

local RARE = {
  function(run, vm)
    run:remember(vm:peek(math.random(vm:height())))
  end,
  function(run, vm)
    vm:set_root("root " .. math.random(4), run:value())
  end,
  function(run, vm)
    run:remember(vm:root("root " .. math.random(4)))
  end,
  function(run, vm)
    run:remember(vm:build(one_of(SHAPES), math.random(20), math.random(0)))
  end,
  function(_, vm)
    vm:churn(math.random(0, 90))
  end,
  function(run, vm)
    if run.carelessness > 0 then
      return -- it would fail while it is recorded
    elseif math.random(2) == 1 then
      vm:collect(one_of { "full", "minor" })
    else
      vm:set_threshold(math.random(50, 400))
    end
  end,
  function(run, vm)
    run:remember(vm:scope(function()
      return vm:push_pair(vm:push_int(1), run:value()), nil, "no object"
    end))
  end,
  function(run, vm)
    local object = run:object()
    vm:set_label(object, ("%d of %d"):format(vm:id(object), vm:bytes(object)))
  end,
  function(run, vm)
    if run.is_weak then
      local weak = math.random(2) == 1 and vm:push_weak(run:value())
        or vm:push_ephemeron(run:value(), run:value())
      vm:set(weak, 1, run:value())
      run:remember(weak)
    end
  end,
}

-- `traits` has `steps`, and may have `carelessness` from 0 to 1, and `is_weak = false`.
function programs.random(seed, traits)
  return function(vm)
    math.randomseed(seed)
    local run = setmetatable({ vm = vm, known = {}, variables = one_of { 4, 60 } }, Run)
    run.carelessness, run.is_weak = traits.carelessness or 0, traits.is_weak ~= false
    run.keeper = vm:push_record(run.variables)
    for _ = 1, traits.steps do
      one_of(math.random(6) == 1 and RARE or COMMON)(run, vm)
    end
  end
end

return programs
