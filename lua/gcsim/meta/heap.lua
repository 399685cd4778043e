---@meta _

---A mark strategy written in Lua. It must mark exactly the reachable objects.
---@alias gcsim.Marker fun(heap: gcsim.Heap)

---What a marker sees: strong slots only. It is valid only during the call.
---@class gcsim.Heap
local Heap = {}

---Iterates over the stack, the named roots and the operands of the call that is allocating.
---@return fun(): gcsim.Handle?
function Heap:roots() end

---Iterates over what the object's slots hold, skipping nils.
---@param obj gcsim.Handle
---@return fun(): gcsim.Handle?
function Heap:children(obj) end

---Iterates over every object, garbage included, in order of address.
---@return fun(): gcsim.Handle?
function Heap:objects() end

---@param obj gcsim.Handle
---@return boolean first True if it was not marked before.
function Heap:mark(obj) end

---@param obj gcsim.Handle
---@return boolean
function Heap:is_marked(obj) end

---@param obj gcsim.Handle
---@return "int"|"pair"|"record"|"weak"|"ephemeron"
function Heap:kind(obj) end

---@param obj gcsim.Handle
---@return integer
function Heap:id(obj) end

---@param obj gcsim.Handle
---@return string?
function Heap:label(obj) end

---Its one spare bit, which is false when each marking starts.
---@param obj gcsim.Handle
---@return boolean
function Heap:flag(obj) end

---@param obj gcsim.Handle
---@param on boolean
function Heap:set_flag(obj, on) end

---The number of its strong slots.
---@param obj gcsim.Handle
---@return integer
function Heap:slots(obj) end

---@param obj gcsim.Handle
---@param slot integer|"left"|"right"
---@return gcsim.Handle?
function Heap:get(obj, slot) end

---Writes a slot, which must hold its first value again when the marker returns.
---@param obj gcsim.Handle
---@param slot integer|"left"|"right"
---@param value gcsim.Handle?
function Heap:set(obj, slot, value) end
