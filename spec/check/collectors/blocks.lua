-- First fit over a heap that is tiled with blocks. A free block's header is minus its length,
-- and an object's header is never negative.
return function(mem, size)
  local blocks, cursor = {}, 1
  mem[1] = -size

  function blocks.length(at)
    return mem[at] < 0 and -mem[at] or mem:size(at)
  end

  function blocks.release(obj)
    local words = mem:size(obj)
    mem:free(obj, words)
    mem[obj] = -words
  end

  local function search(at, words)
    while at <= size do
      while mem[at] < 0 and at - mem[at] <= size and mem[at - mem[at]] < 0 do
        mem[at] = mem[at] + mem[at - mem[at]]
      end
      if -mem[at] >= words then
        return at
      end
      at = at + blocks.length(at)
    end
  end

  function blocks.take(words)
    local at = search(cursor, words) or search(1, words)
    cursor = at and at + words or 1
    if at and -mem[at] > words then
      mem[at + words] = mem[at] + words
    end
    if at then
      mem[at] = 0
    end
    return at
  end

  return blocks
end
