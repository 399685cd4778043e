--- Puts a marker under guard. Its progress is a new mark, and its limits grow with the heap.
local marker = {}

--- Gives the marker or the collector for one run.
---@alias gcsim.Loader fun(): function

---@param heap gcsim.Heap
---@return integer
local function objects_and_slots(heap)
  local size = 0
  for object in heap:objects() do
    size = size + 1 + heap:slots(object)
  end
  return size
end

---@param heap gcsim.Heap
---@return integer
local function marks(heap)
  local marked = 0
  for object in heap:objects() do
    marked = marked + (heap:is_marked(object) and 1 or 0)
  end
  return marked
end

--- Loads the marker under guard too, since it may keep `coroutine.wrap` or its like in a local.
---@param guard gcsim.Guard
---@param loader gcsim.Loader
---@return gcsim.Marker
function marker.guarded(guard, loader)
  local mark = guard:load(loader)
  return function(heap)
    local task = { subject = "the marker", size = objects_and_slots(heap) }
    function task.progress()
      return marks(heap)
    end
    guard:call(task, mark, heap)
  end
end

return marker
