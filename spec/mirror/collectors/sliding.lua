-- Mark and slide, with a table of new addresses. An object often moves onto its own words.
local open_cells = require "spec.mirror.collectors.cells"

return function(mem, size)
  local mark, top = open_cells(mem, size).mark, 1

  local function collect()
    mark {}
    local new, obj, limit = { [0] = 0 }, 1, top
    top = 1
    while obj < limit do
      local n = mem:size(obj)
      if mem[obj] == 1 then
        mem[obj] = 0
        mem:move(obj, top)
        new[obj], top = top, top + n
      else
        mem:free(obj, n)
      end
      obj = obj + n
    end
    for p in mem:roots() do
      mem[p] = new[mem[p]]
    end
    obj = 1
    while obj < top do
      for p = obj + 1, obj + mem:slots(obj) do
        mem[p] = new[mem[p]]
      end
      obj = obj + mem:size(obj)
    end
  end

  local function alloc(n)
    if top + n <= size + 1 then
      mem[top], top = 0, top + n
      return top - n
    end
  end

  return { alloc = alloc, collect = collect }
end
