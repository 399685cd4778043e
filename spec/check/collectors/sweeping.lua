-- Mark-sweep. A header is 1 while its object is marked.
return function(mem, size)
  local blocks = require "blocks"(mem, size)

  local function visit(holder)
    local obj = mem[holder]
    if obj ~= 0 and mem[obj] == 0 then
      mem[obj] = 1
      for slot = 1, mem:slots(obj) do
        visit(obj + slot)
      end
    end
  end

  local function collect()
    for root in mem:roots() do
      visit(root)
    end
    local at = 1
    while at <= size do
      if mem[at] == 0 then
        blocks.release(at)
      elseif mem[at] == 1 then
        mem[at] = 0
      end
      at = at + blocks.length(at)
    end
  end

  return { alloc = blocks.take, collect = collect }
end
