-- The way from a fresh clone to a running gcsim. CI's step `readme` takes it for real.
local files = require "spec.support.files"
local process = require "spec.support.process"

describe("under Lua 5.1", function()
  local it_with_lua51 = process.has("lua5.1") and it or pending
  local env = { LUA_PATH = "lua/?.lua;lua/?/init.lua;;" }

  for _, arguments in ipairs { "lua/bin/gcsim list", "-l gcsim", "-l gcsim.busted" } do
    it_with_lua51(arguments .. " says which Lua it needs", function()
      local result = process.run("lua5.1 " .. arguments, { env = env })
      assert.equal(1, result.status)
      assert.matches(
        "gcsim needs Lua 5.4 (5.4.2 or later) or 5.5, but this is Lua 5.1",
        result.stderr,
        1,
        true
      )
    end)
  end
end)

describe("the development rockspec", function()
  it("differs from the release's only in its version and its source", function()
    local function read(version)
      local fields = {}
      assert(loadfile(("rockspec/gcsim-%s-1.rockspec"):format(version), "t", fields))()
      assert.equal(version .. "-1", fields.version)
      fields.version, fields.source = nil, nil
      return fields
    end
    assert.same(read((require "gcsim.version")), read "dev")
  end)
end)

describe("make", function()
  local function plan(goal)
    local result = process.run("make --dry-run " .. goal, { env = { MAKEFLAGS = "" } })
    assert.equal(0, result.status, result.stderr)
    return result.stdout
  end

  for _, goal in ipairs { "run", "test", "rock", "install-rock" } do
    it(goal .. " looks for missing packages", function()
      assert.matches("prerequisites.sh " .. goal, plan(goal), 1, true)
    end)
  end

  it("installs no package by default, or for LuaRocks", function()
    assert.not_matches("prerequisites.sh", plan("") .. plan("install"), 1, true)
  end)
end)

describe("the search for missing packages", function()
  -- Runs it on a machine that has only these programs, each given as a line of shell.
  local function on_machine(programs, goal)
    local bin = files.folder()
    for name, line in pairs(programs) do
      files.write(bin .. "/" .. name, "#!/bin/sh\n" .. line .. "\n")
    end
    local command = "chmod +x %s/* && PATH=%s rockspec/prerequisites.sh %s"
    return process.run(command:format(bin, bin, goal), {
      env = { CC = "cc", LUA = "lua", LUA_INCDIR = "include" },
    })
  end

  local APT = 'echo "apt-get got $*"'

  it("is silent when nothing is missing", function()
    local result = on_machine({ cc = "", lua = "", ["apt-get"] = APT }, "run")
    assert.same({ status = 0, stdout = "", stderr = "" }, result)
  end)

  it("says what it runs, and installs only what the goal lacks", function()
    local programs = { cc = "", lua = "", id = "echo 1000", sudo = '"$@"', ["apt-get"] = APT }
    local result = on_machine(programs, "test")
    assert.equal(0, result.status)
    assert.matches("+ sudo apt-get install", result.stdout, 1, true)
    assert.matches("got install %S+ %S+ lua%-busted\n$", result.stdout)
  end)

  it("fails when the packages do not install", function()
    assert.equal(100, on_machine({ id = "echo 0", ["apt-get"] = "exit 100" }, "run").status)
  end)

  it("gives the line for root where there is no sudo", function()
    local result = on_machine({ id = "echo 1000", ["apt-get"] = APT }, "install-rock")
    assert.same({ 1, "" }, { result.status, result.stdout })
    assert.matches("apt%-get install .* gcc .* luarocks\n", result.stderr)
  end)

  it("lists them where there is no apt-get", function()
    local result = on_machine({ cc = "" }, "run")
    assert.equal(1, result.status)
    assert.matches("lua5.4 lua-argparse lua-dkjson\n", result.stderr, 1, true)
  end)
end)

describe("specs side by side", function()
  local function run(sources)
    local folder = files.folder()
    for i, source in ipairs(sources) do
      files.write(("%s/%d_spec.lua"):format(folder, i), source)
    end
    local result = process.run {
      "spec/support/side_by_side.sh",
      2,
      folder,
      "busted",
      "--helper=" .. files.temp("none.lua", ""),
    }
    return result.status, result.stdout
  end

  local PASSES = "it('passes', function() end)"

  it("add up", function()
    local status, output = run { PASSES, PASSES .. PASSES, "" }
    assert.equal(0, status, output)
    assert.matches("\n3 successes / 0 failures / 0 errors / 0 pending : %d+ seconds\n$", output)
  end)

  for fault, case in pairs {
    ["a failure"] = { "it('fails', function() assert(false, 'why') end)", "why.*1 failures" },
    ["an early exit"] = { "os.exit(0)", "FAILED.* 1 errors" },
  } do
    it("fail on " .. fault, function()
      local status, output = run { PASSES, case[1] }
      assert.equal(1, status)
      assert.matches(case[2], output)
    end)
  end

  it("fail if none ran", function()
    assert.equal(1, (run { "" }))
  end)
end)
