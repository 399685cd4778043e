--- Puts a marker under guard. Its progress is a new mark, and its limits grow with the heap.
local marker = {}

-- Each object and slot in the heap adds to the limits.
local INSTRUCTIONS, INSTRUCTIONS_EACH = 10000000, 200
local SECONDS, SECONDS_EACH = 1, 0.00002
local KILOBYTES, KILOBYTES_EACH = 64 * 1024, 1
local HASTE = 20

--- Gives the marker for one run.
---@alias gcsim.Loader fun(): gcsim.Marker

---@param heap? gcsim.Heap
---@param size integer Objects and slots.
---@param hasty? boolean
---@return gcsim.Limits
local function limits_for(heap, size, hasty)
  local share = hasty and HASTE or 1
  return {
    instructions = INSTRUCTIONS // share + INSTRUCTIONS_EACH * size,
    seconds = SECONDS / share + SECONDS_EACH * size,
    kilobytes = KILOBYTES // share + KILOBYTES_EACH * size,
    progress = function()
      local marked = 0
      if heap then
        for object in heap:objects() do
          marked = marked + (heap:is_marked(object) and 1 or 0)
        end
      end
      return marked
    end,
  }
end

---@param heap gcsim.Heap
---@return integer
local function objects_and_slots(heap)
  local size = 0
  for object in heap:objects() do
    size = size + 1 + heap:slots(object)
  end
  return size
end

--- Loads the marker under guard too, since it may keep `coroutine.wrap` or its like in a local.
---@param guard gcsim.Guard
---@param loader gcsim.Loader
---@param size_of? fun(heap: gcsim.Heap): integer For a caller that knows it without a walk.
---@param hasty? boolean Whether to stop it much sooner.
---@return gcsim.Marker
function marker.guarded(guard, loader, size_of, hasty)
  local mark = guard:call("the file", limits_for(nil, 0), loader)
  return function(heap)
    local size = (size_of or objects_and_slots)(heap)
    guard:call("the marker", limits_for(heap, size, hasty), mark, heap)
  end
end

return marker
