-- Reference counts in the headers. It leaks dead cycles.
return function(mem, size)
  local blocks = require "blocks"(mem, size)

  local function add(obj, change)
    if obj == 0 then
      return
    end
    mem[obj] = mem[obj] + change
    if mem[obj] == 0 then
      for slot = 1, mem:slots(obj) do
        add(mem[obj + slot], -1)
      end
      blocks.release(obj)
    end
  end

  local function write(_, at, value)
    add(value, 1)
    add(mem[at], -1)
  end

  return { alloc = blocks.take, write = write }
end
