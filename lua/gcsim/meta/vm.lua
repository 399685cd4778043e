---@meta _

---Names an object. It does not keep the object alive: only the VM's stack and roots do.
---@class gcsim.Handle: userdata

---For an integer, an int is allocated first.
---@alias gcsim.Value gcsim.Handle|integer|nil

---@alias gcsim.Slot integer|"left"|"right"

---@class gcsim.Link
---@field object gcsim.Handle
---@field via string|integer A root's name or a `peek` index in the first link, then a slot.

---@class gcsim.VM: userdata
local VM = {}

---Allocates and pushes an int.
---@param n integer
---@return gcsim.Handle
function VM:push_int(n) end

---Pushes a pair of two values. With no arguments it pops them: right, then left.
---@param left gcsim.Value
---@param right gcsim.Value
---@return gcsim.Handle
---@overload fun(self: gcsim.VM): gcsim.Handle
function VM:push_pair(left, right) end

---Pushes a record of nil slots.
---@param slots integer
---@param bytes? integer Simulated size. By default 8 + 8 a slot.
---@return gcsim.Handle
function VM:push_record(slots, bytes) end

---Pushes a weak reference, whose slot 1 reads nil once the target is freed.
---@param target gcsim.Value
---@return gcsim.Handle
function VM:push_weak(target) end

---Pushes an ephemeron, which keeps its value only while its key is reachable without it.
---@param key gcsim.Value
---@param value gcsim.Value
---@return gcsim.Handle
function VM:push_ephemeron(key, value) end

---@param value gcsim.Value
---@return gcsim.Handle?
function VM:push(value) end

---Pops `n` entries, by default 1, and returns the former top.
---@param n? integer
---@return gcsim.Handle?
function VM:pop(n) end

---The entry `i` from the top, where the top is 1 and the default.
---@param i? integer
---@return gcsim.Handle?
function VM:peek(i) end

---The number of entries on the stack.
---@return integer
function VM:height() end

---Calls `f`, cuts the stack back to its earlier height, and pushes each handle or nil that `f`
---returned. Returns all that `f` returned.
---@param f function
---@param ... any
---@return any ...
function VM:scope(f, ...) end

---Builds a graph of `n` pairs and pushes its root.
---@param shape "list"|"tree"|"shuffled"|"random"
---@param n integer
---@param seed? integer
---@return gcsim.Handle
function VM:build(shape, n, seed) end

---Allocates and drops `n` ints.
---@param n integer
function VM:churn(n) end

---@param obj gcsim.Handle
---@param slot gcsim.Slot
---@return gcsim.Handle?
function VM:get(obj, slot) end

---@param obj gcsim.Handle
---@param slot gcsim.Slot
---@param value gcsim.Value
function VM:set(obj, slot, value) end

---@param name string
---@return gcsim.Handle?
function VM:root(name) end

---Sets a named root. nil removes it.
---@param name string
---@param value gcsim.Value
function VM:set_root(name, value) end

---Has `f(obj)` called once, after a collection finds `obj` unreachable. nil removes it.
---@param obj gcsim.Handle
---@param f fun(obj: gcsim.Handle)|nil
function VM:set_finalizer(obj, f) end

---@param obj gcsim.Handle
---@return "int"|"pair"|"record"|"weak"|"ephemeron"
function VM:kind(obj) end

---The integer that an int holds.
---@param obj gcsim.Handle
---@return integer
function VM:value(obj) end

---The number of slots.
---@param obj gcsim.Handle
---@return integer
function VM:slots(obj) end

---The simulated size.
---@param obj gcsim.Handle
---@return integer
function VM:bytes(obj) end

---1 for the first object allocated, 2 for the next. It works on a freed object too.
---@param obj gcsim.Handle
---@return integer
function VM:id(obj) end

---Where the object is now. A moving collector changes it.
---@param obj gcsim.Handle
---@return integer
function VM:address(obj) end

---False once the object has been freed.
---@param obj gcsim.Handle
---@return boolean
function VM:is_alive(obj) end

---False once no root leads to the object.
---@param obj gcsim.Handle
---@return boolean
function VM:is_reachable(obj) end

---The shortest chain from a root to the object. `tostring` makes it readable.
---@param obj gcsim.Handle
---@return gcsim.Link[]?
function VM:why(obj) end

---Iterates over the objects not yet freed, in order of id.
---@return fun(): gcsim.Handle?
function VM:objects() end

---The number of objects not yet freed.
---@return integer
function VM:count() end

---Its kind, id and label, such as "pair 4 (cache)". It works on a freed object too.
---@param obj gcsim.Handle
---@return string
function VM:describe(obj) end

---The option `threshold`.
---@return number
function VM:threshold() end

---Sets the option `threshold`, and the next threshold too.
---@param n number
function VM:set_threshold(n) end

---The size of heap at which the next collection runs, if there is one.
---@return integer?
function VM:next_threshold() end

---@return string name "lua" for a function.
function VM:strategy() end

---Takes effect from the next collection.
---@param strategy string|function
function VM:set_strategy(strategy) end

---@return string
function VM:collector() end

---Runs a collection, by default a full one.
---@param kind? "full"|"minor"
---@return gcsim.Record
function VM:collect(kind) end

---Runs the collector's smallest pause.
---@return gcsim.Record
---@return boolean finished Whether it ended a cycle.
function VM:step() end

---Has `f` called after each pause, in place of the listener before. nil removes it.
---@param f fun(record: gcsim.Record)|nil
function VM:on_collect(f) end

---The latest 10,000 records, oldest first.
---@return gcsim.Record[]
function VM:history() end

---The whole run in at most 512 buckets, oldest first.
---@return gcsim.Bucket[]
function VM:timeline() end

---@return gcsim.Stats
function VM:stats() end

---Starts the totals and the history again.
function VM:reset_stats() end

---Minimum mutator utilisation: the smallest share of any window that was outside the pauses.
---@param window_ns number
---@return number
---@return boolean exact False if it is a lower bound, because the run outgrew the history.
function VM:mmu(window_ns) end

---Frees everything. Twice is harmless.
function VM:close() end
