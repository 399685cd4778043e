--- Operations that take many calls. Each runs on a VM or on the model, and is copied as it stands
--- into the scenario files that need it, so it uses nothing from outside its own lines. The comment
--- on its first line is what a verdict says of it.

---@param vm gcsim.VM
---@param n integer
---@param slot "left"|"right"
local function list(vm, n, slot) -- n pairs, each holding the next younger one
  local last = vm:push_pair(nil, nil)
  for _ = 2, n do
    local pair = vm:push_pair(nil, nil)
    vm:set(last, slot, vm:pop())
    last = pair
  end
  return vm:peek()
end

---@param vm gcsim.VM
---@param n integer
local function backward_list(vm, n) -- n records, whose pointers lead back in time
  vm:push(nil)
  for _ = 1, n do
    local record = vm:push_record(3)
    vm:set(record, 2, vm:peek(2))
    vm:pop(2)
    vm:push(record)
  end
  return vm:peek()
end

---@param vm gcsim.VM
---@param n integer
---@param slot "left"|"right"
local function comb(vm, n, slot) -- a list of n pairs, each with a branch in its other slot
  vm:push(nil)
  for i = 1, n do
    local rest, branch = vm:peek(), vm:push_pair(i, nil)
    vm:pop(2)
    vm:push_pair(slot == "left" and rest or branch, slot == "left" and branch or rest)
  end
  return vm:peek()
end

---@param vm gcsim.VM
---@param n integer
local function tree(vm, n) -- a balanced tree of n pairs
  if n == 0 then
    return vm:push(nil)
  end
  tree(vm, n // 2)
  tree(vm, (n - 1) // 2)
  local left, right = vm:peek(2), vm:peek()
  vm:pop(2)
  return vm:push_pair(left, right)
end

---@param vm gcsim.VM
---@param n integer
local function wide_record(vm, n) -- n slots, each with a pair that holds an int
  local record = vm:push_record(n)
  for slot = 1, n do
    vm:push_pair(slot, nil)
    vm:set(record, slot, vm:pop())
  end
  return record
end

---@param vm gcsim.VM
---@param n integer
local function tangle(vm, n) -- n records that point at one another, back and forth
  local records = {}
  for i = 1, n do
    records[i] = vm:push_record(3)
  end
  for i = 1, 3 * n do
    vm:set(records[(i + 2) // 3], i % 3 + 1, records[i * i * 7919 // 13 % n + 1])
  end
  vm:pop(n - 1)
  return records[1]
end

---@param vm gcsim.VM
---@param n integer
local function many_roots(vm, n) -- n stack entries, each a pair that holds an int
  for i = 1, n do
    vm:push_pair(nil, i)
  end
  return vm:peek()
end

---@param vm gcsim.VM
---@param n integer
local function collect_often(vm, n) -- n collections, each with a new object to mark
  for i = 1, n do
    vm:set_root("newest", i)
    vm:collect()
  end
end

---@param vm gcsim.VM
local function finish_cycle(vm) -- steps, until a cycle ends
  repeat
    local _, finished = vm:step()
  until finished
end

---@param vm gcsim.VM
---@param n integer
---@param slots integer
local function litter(vm, n, slots) -- garbage: n records, each popped before the next is made
  while n > 0 do
    vm:push_record(slots)
    vm:pop()
    n = n - 1
  end
end

---@param vm gcsim.VM
---@param n integer
---@param slots integer
local function tenants(vm, n, slots) -- n records, which take turns in the slots of an older one
  local rooms = math.min(n // 6 + 1, 50)
  local house = vm:push_record(rooms)
  for i = 1, n do
    vm:push_record(slots)
    vm:set(house, i % rooms + 1, vm:pop())
  end
  return house
end

---@param vm gcsim.VM
---@param n integer
local function grow_old(vm, n) -- n full collections, and a minor one after each
  for _ = 1, n do
    vm:collect()
    vm:collect("minor")
  end
end

---@param vm gcsim.VM
---@param n integer
---@param rounds integer
local function adopters(vm, n, rounds) -- n records grow old, get young ints, and meet a minor pause
  for _ = 1, n do
    vm:push_record(1)
  end
  for _ = 1, rounds do
    vm:collect("minor")
    vm:collect()
  end
  -- Three ints fit any nursery, so no pause comes between the stores.
  local first, shared, last = vm:push_int(1), vm:push_int(2), vm:push_int(3)
  for i = 1, n do
    vm:set(assert(vm:peek(3 + i)), 1, i == 1 and first or i == n and last or shared)
  end
  vm:pop(3)
  vm:collect("minor")
end

---@param vm gcsim.VM
---@param n integer
local function mixed_sizes(vm, n) -- n records of many sizes, each a root for a while
  for i = 1, n do
    local slots = i * i % 11 % 7
    local record = vm:push_record(slots)
    if slots > 0 then
      vm:set(record, 1, i)
    end
    vm:set_root("r" .. i * i // 5 % 4, vm:pop())
  end
end

---@param vm gcsim.VM
---@param slots integer
local function fill(vm, slots) -- records of so many slots on the stack, until there is no room
  repeat
  until not pcall(vm.push_record, vm, slots)
  vm:collect() -- if a fault ended the loop, this raises it again
end

---@param vm gcsim.VM
local function pop_all(vm) -- empties the stack
  vm:pop(vm:height())
end

---@type table<string, function>
return {
  list = list,
  backward_list = backward_list,
  comb = comb,
  tree = tree,
  wide_record = wide_record,
  tangle = tangle,
  many_roots = many_roots,
  collect_often = collect_often,
  finish_cycle = finish_cycle,
  litter = litter,
  tenants = tenants,
  grow_old = grow_old,
  adopters = adopters,
  mixed_sizes = mixed_sizes,
  fill = fill,
  pop_all = pop_all,
}
