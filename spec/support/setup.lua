-- Loaded by busted before the specs.
local busted = require "busted"
local files = require "spec.support.files"

local ran = 0

busted.subscribe({ "test", "end" }, function(_, _, status)
  if status ~= "pending" then
    ran = ran + 1
  end
  return nil, true
end)

busted.subscribe({ "exit" }, function()
  files.remove_all()
  -- busted itself reports success when it finds nothing to run. Side by side, the total decides.
  if ran == 0 and not os.getenv("GCSIM_SIDE_BY_SIDE") then
    io.stderr:write("no spec ran; make test runs those tagged #long only with LONG=1\n")
    os.exit(1)
  end
  return nil, true
end)
