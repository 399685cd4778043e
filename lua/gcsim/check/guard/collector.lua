--- Puts a collector under guard. Its functions are called too often to guard each call, so the
--- guard goes round the whole run. Progress is a return from one of them.
local core = require "gcsim.core"

local collector = {}

--- Calls `f`, which makes a VM and passes it to `watch`. Until then nothing counts as progress.
---@generic T
---@param guard gcsim.Guard
---@param heap_size integer
---@param f fun(watch: fun(vm: gcsim.VM)): T
---@return T
function collector.call(guard, heap_size, f)
  local watched, idle = nil, 0
  local function progress()
    local mirror = watched and core.mirror(watched)
    if mirror and not mirror.running then -- the program runs, for as long as it likes
      idle = idle - 1
      return idle
    end
    return mirror and mirror.calls or 0
  end
  return guard:call("the collector", guard:limits_for(heap_size // 8, progress), f, function(vm)
    watched = vm
  end)
end

return collector
