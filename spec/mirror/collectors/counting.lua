-- Reference counts, in the headers. It scribbles on what it is about to free.
local open_cells = require "spec.mirror.collectors.cells"

return function(mem, size)
  local cells = open_cells(mem, size)

  local function release(obj)
    local pending = { obj }
    while pending[1] do
      obj = table.remove(pending)
      if obj ~= 0 then
        mem[obj] = mem[obj] - 1
        if mem[obj] == 0 then
          for slot = 1, mem:slots(obj) do
            table.insert(pending, mem[obj + slot])
            mem[obj + slot] = -1
          end
          cells.give_back(obj)
        end
      end
    end
  end

  local function write(_, p, value)
    if value ~= 0 then
      mem[value] = mem[value] + 1
    end
    release(mem[p])
  end

  return { alloc = cells.take, write = write }
end
