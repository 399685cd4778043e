--- What a failed call was about, read while its VM is still open.
local core = require "gcsim.core"
local failure = require "gcsim.failure"

local failures = {}

local read = core.methods

--- The shortest way from a root to an object: `slots[n]` of `ids[n]` holds the next.
---@alias gcsim.Chain { root: string|integer, ids: integer[], slots: integer[] }

---@class gcsim.FailedCall
---@field message string
---@field kind? string As in gcsim.ErrorDetails.
---@field id? integer The object that it is about.
---@field chain? gcsim.Chain
---@field fault? gcsim.MemEvent Of a collector written in Lua.
---@field in_pause? boolean

---@param vm gcsim.VM
---@param id integer
---@return gcsim.Chain?
local function chain_to(vm, id)
  for object in read.objects(vm) do
    local links = read.id(vm, object) == id and read.why(vm, object)
    if links then
      local chain = { root = links[1].via, ids = {}, slots = {} }
      for index, link in ipairs(links) do
        chain.ids[index] = read.id(vm, link.object)
        chain.slots[index] = links[index + 1] and links[index + 1].via --[[@as integer?]]
      end
      return chain
    end
  end
end

--- An error that names no object is about the first that its call was given, or else the last that
--- a failed pause had marked.
---@param vm gcsim.VM
---@param call gcsim.Call
---@param problem any
---@param last_marked? integer
---@return gcsim.FailedCall
function failures.describe(vm, call, problem, last_marked)
  local described =
    { message = failure.message(problem), kind = call.details and call.details.kind }
  if pcall(read.count, vm) then
    local is_handle, given = pcall(read.id, vm, call.arguments[1])
    described.id = call.details and call.details.id or last_marked or is_handle and given or nil
    described.chain = described.id and chain_to(vm, described.id)
  end
  return described
end

return failures
