-- The benchmark: `make bench`. Each part is a file beside this one, and runs in a process of its
-- own: after another part, Lua's tables cost more, which would flatter the VM beside them.
local machine = require("gcsim.core").machine()

local ALL = {
  "peers",
  "hidden",
  "strategies",
  "costs",
  "collectors",
  "slices",
  "imports",
  "tape",
  "space",
  "minheap",
  "real",
  "lua_collector",
  "profile",
}

print(
  ("%s, %d cores, %s %s, %s"):format(
    machine.cpu,
    machine.cores,
    machine.os,
    machine.arch,
    machine.compiler
  )
)
for _, part in ipairs(#arg > 0 and arg or ALL) do
  io.flush()
  assert(os.execute(("%s spec/bench/%s.lua"):format(os.getenv("LUA"), part)), part .. " failed")
end
