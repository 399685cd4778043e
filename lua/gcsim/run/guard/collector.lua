--- Puts a collector under guard. Its functions are called too often to guard each call, so the
--- guard goes round the whole run. Progress is a return from one of them.
local core = require "gcsim.core"

local collector = {}

--- Calls `f`, which makes a VM and passes it to `watch`. Until then nothing counts as progress.
---@param guard gcsim.Guard
---@param heap_size integer
---@param f fun(watch: fun(vm: gcsim.VM)): any?
---@return any
function collector.call(guard, heap_size, f)
  local watched, idle = nil, 0

  --- The number of the collector's call that is running, or nil while the program runs.
  ---@return integer?
  local function present_call()
    if not watched then
      return 0
    end
    local is_open, mirror = pcall(core.mirror, watched)
    return is_open and mirror.running and mirror.calls or nil
  end

  local function progress()
    idle = idle - 1
    return present_call() or idle
  end

  if guard.settings.meter then
    guard.settings.meter.is_theirs = present_call
  end
  local task = { subject = "the collector", size = heap_size // 8, progress = progress }
  return guard:call(task, f, function(vm)
    watched = vm
  end)
end

return collector
