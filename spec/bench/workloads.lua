-- The ten workloads in ../shared/space, as traces. WORKLOADS chooses some of them.
local core = require "gcsim.core"

local workloads = { FOLDER = "../shared/space" }

local ALL = "trees lru queue shifting arrays mutate requests sparse persistent phases"
local TRACE = "build/bench/workload.trace"

function workloads.shell(format, ...)
  local command = format:format(...)
  assert(os.execute(command), command .. " failed")
end

function workloads.are_present()
  return core.file_identity(workloads.FOLDER .. "/generate.c") ~= nil
end

-- Calls `use(name, trace)` for each, at that percentage of its length.
function workloads.each(length, use)
  workloads.shell("cc -O2 %s/generate.c -o build/bench/generate", workloads.FOLDER)
  local chosen = os.getenv("WORKLOADS") or ""
  for name in (chosen ~= "" and chosen or ALL):gmatch("%S+") do
    workloads.shell("build/bench/generate %s 1 %d > %s", name, length, TRACE)
    use(name, TRACE)
    os.remove(TRACE)
  end
end

return workloads
