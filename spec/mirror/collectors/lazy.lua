-- Mark and lazy sweep: a pause only lists the garbage, and each allocation frees some of it.
local open_cells = require "spec.mirror.collectors.cells"

return function(mem, size)
  local cells = open_cells(mem, size)
  local objects, garbage = {}, {}

  local function collect()
    cells.mark {}
    local survivors = {}
    for _, obj in ipairs(objects) do
      table.insert(mem[obj] == 1 and survivors or garbage, obj)
      mem[obj] = 0
    end
    objects = survivors
  end

  local function alloc(n)
    local obj
    repeat
      local dead = table.remove(garbage, (#garbage + 1) // 2)
      if dead then
        cells.give_back(dead)
      end
      obj = cells.take(n)
    until obj or not dead
    objects[#objects + 1] = obj
    return obj
  end

  return { alloc = alloc, collect = collect }
end
