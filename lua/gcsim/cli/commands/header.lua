local bundled = require "gcsim.bundled"
local console = require "gcsim.cli.console"

---@type gcsim.Command
return {
  summary = "Print gcsim_trace.h, the C header with which your own VM writes a trace.",
  usage = "> gcsim_trace.h",
  configure = function() end,

  run = function()
    local file <close> = assert(io.open(bundled.path("include/gcsim_trace.h")))
    console.write(file:read("a"))
  end,
}
