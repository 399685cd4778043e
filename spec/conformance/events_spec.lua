-- The log tells the truth: each reason is checked against the heap as it was before the pause.
local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local shapes = require "spec.support.shapes"

-- Each call gives a whole number from 1 to its argument.
local function dice(seed)
  local generate = shapes.generator(seed)
  return function(sides)
    return generate(sides) + 1
  end
end

local function id_of(vm, obj)
  return obj and vm:id(obj) or 0
end

local function picture_of(vm)
  local picture = { slots = {}, stack = {}, named = {}, addresses = {} }
  for obj in vm:objects() do
    local slots = {}
    for slot = 1, vm:slots(obj) do
      slots[slot] = id_of(vm, (core.slot(vm, obj, slot)))
    end
    picture.slots[vm:id(obj)], picture.addresses[vm:id(obj)] = slots, vm:address(obj)
  end
  for depth = vm:height(), 1, -1 do
    table.insert(picture.stack, id_of(vm, vm:peek(depth)))
  end
  for _, root in ipairs(core.roots(vm)) do
    picture.named[#picture.named + 1] = type(root.via) == "string" and vm:id(root.object) or nil
  end
  return picture
end

local function check_reason(before, event, white)
  local reason = event.reason
  if reason == "root" or reason == "stack" then
    assert.equal(event.id, before[reason == "root" and "named" or "stack"][event.slot])
  elseif reason == "count" then
    assert.is_true(event.other > event.inside)
  elseif reason ~= "suspect" then
    assert.equal(event.id, before.slots[event.parent][event.slot], reason)
    assert.equal(reason == "ephemeron" and before.slots[event.parent][1] or 0, event.other)
    assert(event.type == "trial" or not (white[event.parent] or white[event.other]), reason)
  end
end

-- Follows the events of one pause, which must lead from `before` to the heap as it is.
-- Returns the survivors that stay young.
local function check_pause(vm, before, old, seen)
  local white, aged, last = {}, {}, nil
  for _, event in ipairs((core.events(vm))) do
    local id = event.id
    seen[event.type .. " " .. (event.reason or event.phase or "")], last = true, event
    if event.phase == "mark" or event.phase == "mark-young" or event.phase == "copy" then
      for other in pairs(before.slots) do
        white[other] = not (event.phase == "mark-young" and old[other])
      end
    elseif event.type == "mark" or event.type == "trial" then
      check_reason(before, event, white)
      assert.equal(event.type == "mark", white[id] or false)
      white[id] = event.type == "trial"
    elseif event.type == "free" then
      assert.is_true(white[id] or event.reason == "count")
      before.addresses[id] = nil
    elseif event.type == "move" or event.type == "copy" then
      before.addresses[id] = event.other
    elseif event.type == "promote" then
      assert.is_nil(old[id])
      old[id] = true
    elseif event.type == "age" then
      aged[id] = true
    elseif event.type == "finalize" then
      table.insert(before.named, id)
    end
  end
  assert.equal("idle", last.phase)
  assert.same(picture_of(vm).addresses, before.addresses)
  return aged
end

local function change_at_random(vm, draw)
  local objects = {}
  for obj in vm:objects() do
    table.insert(objects, obj)
  end
  local function any()
    local obj = objects[draw(#objects + 1)]
    return obj and vm:is_alive(obj) and obj or nil
  end
  for _ = 1, 12 do
    local choice, target = draw(8), any()
    if choice <= 2 then
      table.insert(objects, vm:push_pair(any(), any()))
    elseif choice == 3 then
      table.insert(objects, vm:push_record(3))
    elseif choice == 4 then
      table.insert(objects, vm:push_ephemeron(any(), draw(9)))
    elseif choice == 5 then
      vm:set_root("root " .. draw(3), target)
    elseif choice == 6 and target then
      vm:set_finalizer(target, function() end)
    elseif target and vm:slots(target) > 0 then
      vm:set(target, draw(2), any())
    end
    vm:pop(math.min(vm:height(), draw(3) // 3))
  end
end

local function watch(configuration, options)
  local vm, old, seen, before = configuration:new_vm(options), {}, {}, nil
  core.watch(vm, function()
    core.events(vm)
    before = picture_of(vm)
  end)
  vm:on_collect(function()
    local aged = check_pause(vm, before, old, seen)
    for obj in vm:objects() do
      local id = vm:id(obj)
      assert((old[id] or aged[id] or false) == (configuration.traits.generations > 1))
    end
  end)
  return vm, seen
end

for _, configuration in ipairs(configurations.conforming) do
  describe(configuration.name .. " logs what it does", function()
    it("in a random program", function()
      local vm <close>, seen = watch(configuration, { policy = "manual" })
      local draw, traits = dice(1), configuration.traits
      for round = 1, 40 do
        change_at_random(vm, draw)
        vm:collect(round % 3 == 0 and "full" or "minor")
      end
      local copies = traits.compacts and not traits.scripted -- no marker can stand in for a copy
      for fact, expected in pairs {
        ["mark slot"] = true,
        ["mark ephemeron"] = true,
        ["mark stack"] = not traits.counts,
        ["mark count"] = traits.counts,
        ["mark remembered"] = traits.generations > 1,
        ["finalize "] = true,
        ["phase flip"] = copies,
        ["phase compact"] = traits.compacts and not copies,
      } do
        assert.equal(expected, seen[fact] or false, fact)
      end
    end)

    it("in a heap that is large enough for batches #long", function()
      local vm <close> = watch(configuration, { policy = "manual" })
      local wide = vm:push_record(40)
      for slot = 1, 40 do
        vm:set(wide, slot, vm:build("random", 110, slot))
        vm:set_root("last", vm:pop())
      end
      assert.equal(4401, vm:collect().live)
    end)
  end)
end
