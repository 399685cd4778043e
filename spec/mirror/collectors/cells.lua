-- What the collectors that do not move share: first fit, over a Lua table of the words in use.
return function(mem, size)
  local cells, taken, lowest = {}, {}, 1

  function cells.take(n)
    local first = lowest
    for address = lowest, size do
      if taken[address] then
        first = address + 1
        lowest = address == lowest and first or lowest
      elseif address - first + 1 == n then
        for word = first, address do
          taken[word] = true
        end
        mem[first] = 0
        return first
      end
    end
  end

  function cells.give_back(obj)
    local n = mem:size(obj)
    mem:free(obj, n)
    for word = obj, obj + n - 1 do
      taken[word] = nil
    end
    lowest = math.min(lowest, obj)
  end

  -- Sets the header of each unmarked object that the words in `pending` lead to.
  function cells.mark(pending)
    for p in mem:roots() do
      table.insert(pending, p)
    end
    while pending[1] do
      local obj = mem[table.remove(pending)]
      if obj ~= 0 and mem[obj] == 0 then
        mem[obj] = 1
        for slot = 1, mem:slots(obj) do
          table.insert(pending, obj + slot)
        end
      end
    end
  end

  return cells
end
