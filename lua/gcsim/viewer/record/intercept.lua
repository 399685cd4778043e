--- Routes one VM's methods through a function, so that the scenario notices no difference: its
--- errors still point at its own lines, and its listener still hears of every pause.
local core = require "gcsim.core"
local places = require "gcsim.places"
local tables = require "gcsim.tables"

local intercept = {}

local MOST_PLACES = 13

---@class gcsim.Call
---@field method string
---@field arguments { n: integer, [integer]: any } After the VM.
---@field places string[] Its line, and then its callers'.
---@field details? gcsim.ErrorDetails Of its error.
---@field is_open? boolean For the observer's use.

---@param place gcsim.Place
---@return string
local function as_text(place)
  return place.file .. ":" .. place.line
end

---@class gcsim.Observer
---@field before fun(self, call: gcsim.Call) May raise.
---@field after fun(self, call: gcsim.Call, ok: boolean, outcome: any) A result, or the error.
---@field paused fun(self, record: gcsim.Record)

---@param vm gcsim.VM
---@param names string[] The methods to observe.
---@param observer gcsim.Observer
function intercept.attach(vm, names, observer)
  local methods, listener = tables.merge(core.methods), nil
  local function listen(record)
    observer:paused(record)
    return listener and listener(record)
  end

  local function observed(name, target, ...)
    local found = places.find("viewer/", MOST_PLACES)
    local call = { method = name, arguments = table.pack(...), places = tables.map(found, as_text) }
    local is_ours = rawequal(target, vm)
    if is_ours then
      observer:before(call)
    end
    local results = table.pack(pcall(core.methods[name], target, ...))
    local ok, outcome = results[1], results[2]
    if not ok then
      call.details = core.error_details(outcome)
      outcome = type(outcome) == "string" and places.relocate(outcome, found[1]) or outcome
    end
    if ok and is_ours and name == "on_collect" then
      listener = ...
      core.methods.on_collect(vm, listen)
    end
    if is_ours then
      observer:after(call, ok, outcome)
    end
    if not ok then
      error(outcome, 0)
    end
    return table.unpack(results, 2, results.n)
  end

  for _, name in ipairs { "on_collect", table.unpack(names) } do
    methods[name] = core.relay(function(...)
      return observed(name, ...)
    end)
  end
  vm:on_collect(listen)
  debug.setmetatable(vm, tables.merge(getmetatable(vm), { __index = methods }))
end

return intercept
