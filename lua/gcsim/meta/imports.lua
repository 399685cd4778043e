---@meta _

---@class gcsim.LoadOptions
---@field cut? string|string[] Clears every property of these names, to ask what would be freed.

---@class gcsim.VM
local VM = {}

---Reads a V8 `.heapsnapshot`, a record for each node, and pushes its root.
---@param file string|file* A path, or an open file to read from its present position.
---@param options? gcsim.LoadOptions
---@return gcsim.Handle root
function VM:load(file, options) end

---Writes every object as a V8 `.heapsnapshot`. A failure leaves an earlier file as it was.
---@param file string|file* A path, or an open file to write at its present position.
function VM:save(file) end

---Runs a GarCoSim `.trace` under the VM's policy. The trace's roots stay roots.
---@param file string|file* A path, or an open file to read from its present position.
function VM:replay(file) end

---Copies the graph of the running Lua program, and pushes its root.
---@param value? any Where to start; by default, from everything.
---@return gcsim.Handle root
---@return integer? unplaced Without a value: the bytes that Lua holds and no object was charged.
function VM:capture(value) end

---The object that had this id in a snapshot or a trace, or nil if there is none or it is freed.
---@param id integer
---@return gcsim.Handle?
function VM:find(id) end

---The id that this object had in a snapshot or a trace, or nil if it came from neither.
---@param obj gcsim.Handle
---@return integer?
function VM:file_id(obj) end

---@param obj gcsim.Handle
---@return string?
function VM:label(obj) end

---@param obj gcsim.Handle
---@param text string? Nil removes the label.
function VM:set_label(obj, text) end

---What only this object keeps alive, itself included.
---@param obj gcsim.Handle
---@return integer objects
---@return integer bytes
function VM:retained(obj) end

---@class gcsim.Survey
---@field objects integer
---@field bytes integer
---@field references integer
---@field leaves integer
---@field depth_median integer
---@field depth_max integer
---@field fan_out_max integer
---@field widest? gcsim.Handle
---@field retainers { object: gcsim.Handle, objects: integer, bytes: integer }[]

---@class gcsim.core
local core = {}

---The shape of what the roots reach through strong slots, and its largest retainers.
---@param vm gcsim.VM
---@param retainers integer
---@return gcsim.Survey
function core.survey(vm, retainers) end

---@class gcsim.LabelTotal
---@field label string For a trace, the class.
---@field count integer
---@field bytes integer
---@field retained_objects integer What any one of them alone keeps alive, counted once.
---@field retained_bytes integer

---The reachable objects by their imported labels, most retained bytes first.
---@param vm gcsim.VM
---@param labels integer How many to list.
---@return gcsim.LabelTotal[]
---@return integer labels How many there are.
function core.census(vm, labels) end

---The roots that hold an object, then the strong slots of reachable objects, nearest first.
---@param vm gcsim.VM
---@param obj gcsim.Handle
---@return { object: gcsim.Handle?, via: string|integer }[] # A root's name, or an object's slot.
function core.holders(vm, obj) end

---Makes `vm:capture` pass over the calls and the upvalues of the library's own functions.
---@param prefix string How their `source` begins.
function core.leave_out_of_captures(prefix) end

---The text of strings that Lua 5.5 leaves out of `collectgarbage("count")`. It visits every object.
---@return integer
function core.uncounted_bytes() end
