---@meta _

---A collector written in Lua. It is called once, with the memory and its size in words.
---@alias gcsim.LuaCollector fun(mem: gcsim.Mem, size: integer): gcsim.CollectorFunctions

---@class gcsim.CollectorFunctions
---@field alloc fun(n: integer): integer? The address of `n` free words, or nil to collect.
---@field collect? fun() Frees all garbage.
---@field minor? fun() Frees any garbage, or none.
---@field write? fun(obj: integer, p: integer, value: integer) Runs before gcsim sets `mem[p]`.

---The heap's words, from 1, and the roots, from -1 down.
---@class gcsim.Mem
---@field [integer] integer
local Mem = {}

---An object's words, header included.
---@param obj integer
---@return integer
function Mem:size(obj) end

---An object's number of slots, which start at `obj + 1`.
---@param obj integer
---@return integer
function Mem:slots(obj) end

---Iterates over the address of each root that holds an object. Only in a pause.
---@return fun(): integer?
function Mem:roots() end

---Copies an object onto words that are free or its own, where it then lives. Only in a pause.
---@param obj integer
---@param to integer
function Mem:move(obj, to) end

---Declares `n` words free, and frees the objects in them.
---@param address integer
---@param n integer
function Mem:free(address, n) end

---@class gcsim.MirrorState
---@field size integer The heap's words.
---@field used integer Those that unfreed objects cover.
---@field objects integer Unfreed objects.
---@field roots integer The roots' words are -1 to minus this.
---@field wanted integer The `n` of the last `alloc`.
---@field calls integer Of the collector's functions, so far.
---@field running? "alloc"|"collect"|"minor"|"write"

---@class gcsim.RootWord
---@field address integer
---@field value integer
---@field via string|integer

---A step of a watched collector, or of gcsim on its words.
---@class gcsim.MemEvent
---@field type string
---@field address integer
---@field value integer
---@field count integer
---@field id integer 0 for no object.
---@field file? string
---@field line? integer

---@class gcsim.core
---@field mirror fun(vm: gcsim.VM): gcsim.MirrorState
---@field leak fun(vm: gcsim.VM): gcsim.Handle?, boolean? Unfreed garbage; whether garbage holds it.
---@field words fun(vm: gcsim.VM, first: integer, last: integer): integer[], integer[] Values, owners.
---@field root_words fun(vm: gcsim.VM): gcsim.RootWord[]
---@field mem_events fun(vm: gcsim.VM): gcsim.MemEvent[], boolean
