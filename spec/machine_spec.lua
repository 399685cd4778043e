-- What gcsim asks of the system: its memory in a container, and its C stack.
local files = require "spec.support.files"
local process = require "spec.support.process"

describe("the memory limit of a control group", function()
  -- In a view of its own, the child finds these lines as its groups, and these files of limits.
  local function limit(lines, limits)
    local script = { "mount -t tmpfs none /sys/fs/cgroup", 'mount --bind "$1" /proc/$$/cgroup' }
    for path, bytes in pairs(limits) do
      table.insert(
        script,
        ("echo %s | install -D /dev/stdin /sys/fs/cgroup/%s"):format(bytes, path)
      )
    end
    table.insert(script, [[exec lua5.4 -e 'print(require("gcsim.core").memory_limit())']])
    local groups, line = files.temp("cgroup", lines), table.concat(script, " && ")
    local result = process.run { "unshare", "-rm", "sh", "-c", line, "sh", groups }
    return tonumber(result.stdout)
  end

  local whole_machine = limit("", {})
  local it_with_namespaces = whole_machine and it or pending
  local V1 = "/memory.limit_in_bytes"

  for _, case in ipairs {
    { "0::/job/step\n", "job/memory.max" },
    { "4:memory:/job\n", "memory/job" .. V1 },
    { "4:cpu,memory:/job\n", "cpu,memory/job" .. V1 },
    { "4:memory,cpu:/job\n", "memory/job" .. V1 },
    { "5:pids:/\n4:cpu,memory,blkio:/a:b/c\n0::/\n", "cpu,memory,blkio/a:b" .. V1 },
    { "4:cpu,memory:/hidden/job", "memory" .. V1 },
  } do
    it_with_namespaces("is found in " .. case[2], function()
      assert.equal(50000000, limit(case[1], { [case[2]] = 50000000 }))
    end)
  end

  it_with_namespaces("is not taken from another controller's group", function()
    local lines = "3:name=memory:/job\n2:cpu:/a:memory:/job\nnonsense\n"
    assert.equal(whole_machine, limit(lines, { ["memory/job" .. V1] = 50000000 }))
  end)
end)

describe("recursive marking", function()
  local function depth_reached(stack_kb, env)
    local source = [[
      local vm = require("gcsim").new { strategy = "recursive", max_depth = 1e7, threshold = 1e7 }
      vm:build("list", 1e6)
      print(select(2, pcall(vm.collect, vm)))]]
    local result = process.lua(source, { ulimit = { s = stack_kb }, env = env })
    assert.equal(0, result.status, result.stderr)
    return assert(tonumber(result.stdout:match("depth (%d+), where the C stack")), result.stdout)
  end

  it("may use all the stack that the system allows", function()
    assert.is_true(depth_reached(8192) > 3 * depth_reached(2048))
  end)

  it("leaves the room that the environment takes", function()
    assert.is_true(depth_reached(1024, { LARGE = ("x"):rep(100000) }) > 1000)
  end)
end)
