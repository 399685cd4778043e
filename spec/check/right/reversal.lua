-- A pair's spare bit tells which slot is reversed. A wider record needs a table.
return function(heap)
  local taken = {}
  for root in heap:roots() do
    local obj, parent, slot = heap:mark(root) and root, nil, 1
    while obj do
      if slot <= heap:slots(obj) then
        local child = heap:get(obj, slot)
        if child and heap:mark(child) then
          heap:set(obj, slot, parent)
          heap:set_flag(obj, slot == 2)
          if slot > 2 then
            taken[obj] = slot
          end
          parent, obj, slot = obj, child, 0
        end
      elseif parent then
        slot = taken[parent] or heap:flag(parent) and 2 or 1
        local grandparent = heap:get(parent, slot)
        heap:set(parent, slot, obj)
        obj, parent = parent, grandparent
      else
        obj = nil
      end
      slot = slot + 1
    end
  end
end
