-- Cheney's collector. What it copied last time is old, and a minor collection leaves that in place
-- by copying only what is newer: out to the other half, and back.
return function(mem, size)
  local room = size // 2
  local start, young, top, dirty = 1, 1, 1, {}

  -- Copies the survivors among the words from `first` up to `top`. Returns the end of the copies.
  local function evacuate(first, to, holders)
    local scan = to
    local function fix(holder)
      local obj = mem[holder]
      if obj >= first and obj < top then
        if mem[obj] == 0 then
          local words = mem:size(obj)
          mem:move(obj, to)
          mem[obj], to = to, to + words
        end
        mem[holder] = mem[obj]
      end
    end
    for root in mem:roots() do
      fix(root)
    end
    for _, holder in ipairs(holders) do
      fix(holder)
    end
    while scan < to do
      for slot = 1, mem:slots(scan) do
        fix(scan + slot)
      end
      scan = scan + mem:size(scan)
    end
    if top > first then
      mem:free(first, top - first)
    end
    return to
  end

  local function other()
    return start == 1 and room + 1 or 1
  end

  local gc = {}

  function gc.collect()
    top = evacuate(start, other(), {})
    start, young, dirty = other(), top, {}
  end

  function gc.minor()
    top = evacuate(young, other(), dirty)
    top = evacuate(other(), young, dirty)
    young, dirty = top, {}
  end

  function gc.write(obj, at, value)
    if obj ~= 0 and obj < young and value >= young then
      dirty[#dirty + 1] = at
    end
  end

  function gc.alloc(words)
    local at = top
    if at + words <= start + room then
      mem[at], top = 0, at + words
      return at
    end
  end

  return gc
end
