-- Generations by sticky marks: an object is old once its header is 1, and stays where it is.
local open_cells = require "spec.mirror.collectors.cells"

return function(mem, size)
  local cells = open_cells(mem, size)
  local old, young, remembered = {}, {}, {}

  local function minor()
    cells.mark(remembered)
    for _, obj in ipairs(young) do
      if mem[obj] == 1 then
        table.insert(old, obj)
      else
        cells.give_back(obj)
      end
    end
    young = {}
  end

  local function collect()
    for _, obj in ipairs(old) do
      mem[obj] = 0
      table.insert(young, obj)
    end
    old, remembered = {}, {}
    minor()
  end

  local function write(obj, p)
    if obj ~= 0 and mem[obj] == 1 then
      table.insert(remembered, p)
    end
  end

  local function alloc(n)
    local obj = cells.take(n)
    young[#young + 1] = obj
    return obj
  end

  return { alloc = alloc, collect = collect, minor = minor, write = write }
end
