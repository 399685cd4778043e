--- Records a program's calls once, so that any number of VMs can replay them from C.
local core = require "gcsim.core"
local failure = require "gcsim.failure"
local places = require "gcsim.places"
local tables = require "gcsim.tables"
local units = require "gcsim.format.units"

local tapes = {}

local MAX_BYTES = 500000000
tapes.MAX_OBJECTS = 50000000

-- The program runs in this VM while it is recorded. Its limit stops one that counts on `max_heap`.
local RECORDING_OPTIONS = { threshold = 100000, max_heap = tapes.MAX_OBJECTS, unit = "objects" }

--- The line of the program that is running, as in " (mine.lua:12)"; or "" after a tail call.
---@return string
local function whereabouts()
  local place = places.find("run/tape.lua", 1)[1]
  return place and (" (%s:%d)"):format(place.source, place.line) or ""
end

--- `vm:scope`, made of calls that are noted.
---@param vm gcsim.VM
---@param f function
---@param ... any
---@return any ...
local function scope(vm, f, ...)
  assert(type(f) == "function", "scope needs a function")
  local height = vm:height()
  local results = table.pack(pcall(f, ...))
  if vm:height() > height then
    vm:pop(vm:height() - height)
  end
  if not results[1] then
    error(results[2], 0)
  end
  for index = 2, results.n do
    local result = results[index]
    if result == nil or type(result) == "userdata" and not getmetatable(result) then
      vm:push(result)
    end
  end
  return table.unpack(results, 2, results.n)
end

--- Adds the methods that are not simply noted. Those that would tell the program what the
--- collector did, or change the collector, call `refuse`.
---@param methods table<string, function>
---@param refuse fun(action: string)
local function complete(methods, refuse)
  local function refuse_record()
    refuse("reads the record of vm:collect")
  end
  local record = core.sealed {
    __name = "the record of a pause",
    __index = refuse_record,
    __pairs = refuse_record,
  }
  local collect = methods.collect
  function methods.collect(vm, kind)
    collect(vm, kind)
    return record
  end
  methods.scope = scope
  for name in pairs(core.methods) do
    methods[name] = methods[name] or function()
      refuse("calls vm:" .. name)
    end
  end
end

---@param problem any The error that ended the program.
---@param options table Of the VM that it ran in.
---@return string
local function explain_error(problem, options)
  if failure.lack_of_room(problem) then
    return ("its heap would pass %s %s"):format(units.count(options.max_heap), options.unit)
  end
  return "it fails while it is recorded: " .. failure.message(problem)
end

--- Runs a program once, and records it. Only Ctrl-C is raised.
---@param program fun(vm: gcsim.VM)
---@param max_bytes? integer The limit on the tape's size.
---@param room? { max_heap: integer, unit: string } A lower limit on the program's heap.
---@return gcsim.Tape? tape
---@return string? why The reason that there is none, such as "it calls vm:stats (mine.lua:12)".
---@return integer? bytes Those that the program allocated.
function tapes.record(program, max_bytes, room)
  max_bytes = max_bytes or MAX_BYTES
  local options = tables.merge(RECORDING_OPTIONS, room)
  local vm <close> = core.new(options)
  local stand_in, refusal = {}, nil
  local recording <close>, methods = core.record_tape(vm, stand_in, max_bytes)
  complete(methods, function(action)
    refusal = refusal or ("it %s%s"):format(action, whereabouts())
    error(refusal, 0)
  end)
  local ok, problem = failure.pcall(program, setmetatable(stand_in, { __index = methods }))

  local tape, obstacle, method = recording:finish()
  if tape and ok and not refusal then
    return tape, nil, vm:stats().allocated_bytes
  elseif tape then
    tape:close()
  end
  local reasons = {
    weak = "it calls vm:get on a weak reference or an ephemeron",
    limit = ("its tape would pass %s"):format(units.bytes(max_bytes)),
    memory = "the machine has no memory for its tape",
    error = ok and ("it catches an error of vm:%s"):format(method) or nil,
  }
  return nil, refusal or reasons[obstacle] or explain_error(problem, options)
end

return tapes
