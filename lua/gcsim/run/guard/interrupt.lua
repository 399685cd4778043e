--- Ctrl-C. The interpreter answers it with a hook on the main thread, which raises an error at that
--- thread's next instruction. Work that runs in a coroutine never meets that error, so it cannot
--- blame it on a marker, or be cut off while it puts Lua's library back. It looks for the hook
--- instead.
local gethook = debug.gethook
local main_thread = debug.getregistry()[_VERSION == "Lua 5.4" and 1 or 3]

local interrupt = {}

---@return boolean
function interrupt.is_pending()
  local hook, events, count = gethook(main_thread)
  return hook == "external hook" and events == "crl" and count == 1
end

function interrupt.raise_if_pending()
  if interrupt.is_pending() then
    error("interrupted!", 0)
  end
end

--- Calls `f` where Ctrl-C does not reach. The caller meets it once `f` has returned or raised.
---@param f function
---@return any
function interrupt.defer(f)
  -- Without the `pcall`, `wrap` would add its own position to a message.
  local ok, outcome = coroutine.wrap(pcall)(f)
  if not ok then
    error(outcome, 0)
  end
  return outcome
end

return interrupt
