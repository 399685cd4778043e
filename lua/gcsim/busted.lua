-- Registers gcsim's assertions with luassert. `alive`, `collected` and `reachable` never collect.
require "gcsim.needs_lua"

local assert = require "luassert"
local say = require "say"

require "gcsim.check.assertion"
require "gcsim.profile.assertions"

---@param vm gcsim.VM
---@param obj gcsim.Handle
---@return string
local function name_of(vm, obj)
  return vm:is_alive(obj) and vm:label(obj) and vm:describe(obj) or "object " .. vm:id(obj)
end

---What has become of an object, as the end of a sentence.
---@param vm gcsim.VM
---@param obj gcsim.Handle
---@return string
local function fate(vm, obj)
  if not vm:is_alive(obj) then
    return "it has been freed"
  end
  local chain = vm:why(obj)
  if chain then
    return "this chain keeps it:\n" .. tostring(chain)
  end
  return "it is garbage that no collection has freed yet"
end

---@type table<string, fun(vm: gcsim.VM, obj: gcsim.Handle): boolean>
local predicates = {
  alive = function(vm, obj)
    return vm:is_alive(obj)
  end,
  collected = function(vm, obj)
    return not vm:is_alive(obj)
  end,
  reachable = function(vm, obj)
    return vm:is_reachable(obj)
  end,
}

for name, holds in pairs(predicates) do
  local positive, negative = "gcsim." .. name .. ".positive", "gcsim." .. name .. ".negative"
  say:set(positive, "Expected %s to be " .. name .. ", but %s")
  say:set(negative, "Expected %s not to be " .. name .. ", but %s")

  assert:register("assertion", name, function(state, arguments, level)
    local vm, obj, message = table.unpack(arguments, 1, 3)
    if type(vm) ~= "userdata" or type(obj) ~= "userdata" then
      local usage = "the assertion '%s' takes a VM and a handle, got %s and %s"
      error(usage:format(name, type(vm), type(obj)), (level or 1) + 1)
    end
    ---@cast vm gcsim.VM
    ---@cast obj gcsim.Handle
    local result = holds(vm, obj)
    -- `why` walks the heap, so only a failure pays for it. luassert formats `arguments`.
    if result ~= state.mod then
      state.failure_message = message or rawget(state, "failure_message")
      arguments[1], arguments[2] = name_of(vm, obj), fate(vm, obj)
      arguments.nofmt = { true, true }
    end
    return result
  end, positive, negative)
end
