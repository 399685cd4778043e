-- What a run owes to the process around it, and to the files beside it.
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"

local MARKER = [[local util = require "util"
return function(heap)
  for root in heap:roots() do util.visit(heap, root) end
end]]

local UTIL = [[local util = {}
function util.visit(heap, obj)
  if heap:mark(obj) then
    for child in heap:children(obj) do util.visit(heap, child) end
  end
end
return util]]

local function marker_beside(util)
  local folder = files.folder()
  files.write(folder .. "/util.lua", util)
  return files.write(folder .. "/marker.lua", MARKER)
end

describe("a file's require", function()
  it("finds a module beside a marker, and keeps it from the next marker", function()
    local right, wrong = marker_beside(UTIL), marker_beside("return { visit = function() end }")
    local results = gcsim.compare("shapes", { strategy = { right, wrong } }, { n = 7 })
    assert.equal(35, results[1].stats.marked)
    assert.matches("reachable", results[2].error)
    assert.not_equal(results[1].strategy_digest, results[2].strategy_digest)
    assert.is_nil(package.loaded.util)
  end)

  it("prefers an installed module for a scenario, and runs one beside it afresh", function()
    local folder = files.folder()
    files.write(folder .. "/dkjson.lua", "error 'hidden'")
    files.write(folder .. "/tally.lua", "return { runs = 0 }")
    local path = files.write(
      folder .. "/scenario.lua",
      [[require "dkjson"
      require("tally").runs = require("tally").runs + 1
      return function(vm) vm:churn(require("tally").runs) end]]
    )
    assert.equal(1, gcsim.run(path, nil, nil, { repeats = 3 }).stats.allocated)
  end)
end)

describe("a result's digest", function()
  local function digest(name, text)
    return assert(gcsim.run(files.temp(name, text)).digest)
  end

  for how, source in pairs {
    ["as it loads"] = 'require "outer" return function() end',
    ["as it runs"] = 'return function() require("outer") end',
    ["by a name that it computes"] = 'require("out" .. "er") return function() end',
  } do
    it("follows the modules in the present folder that a file requires " .. how, function()
      local path, folder, digests = files.temp("uses.lua", source), files.folder(), {}
      files.write(folder .. "/outer.lua", 'return require "inner"')
      for index, rounds in ipairs { 3, 300, 3 } do
        files.write(folder .. "/inner.lua", "return " .. rounds)
        local run = process.gcsim(
          { "run", path, "--format", "json" },
          { cwd = folder, env = { LUA_PATH_5_4 = "./?.lua;;", LUA_PATH_5_5 = "./?.lua;;" } }
        )
        digests[index] = assert(run.stdout:match('"digest":"(%x+)"'), run.stderr)
      end
      assert.not_equal(digests[1], digests[2])
      assert.equal(digests[1], digests[3])
    end)
  end

  for extension, text in pairs {
    lua = "return function(vm)\n  vm:churn(1)\nend\n",
    trace = "a T1 O1 S16 N0 C1\n+ T1 O1\n",
  } do
    it("follows the content of a ." .. extension .. " file, however it was saved", function()
      local first = digest("a." .. extension, text)
      assert.equal(first, digest("b." .. extension, "\u{FEFF}" .. text:gsub("\n", "\r\n")))
      assert.not_equal(first, digest("a." .. extension, (text:gsub("1", "2"))))
    end)
  end
end)

describe("a result's invocation", function()
  it("is shared only by the results of one comparison", function()
    local first, second = gcsim.compare("tour"), gcsim.compare("tour")
    assert.equal(first[1].invocation, first[2].invocation)
    assert.not_equal(first[1].invocation, second[1].invocation)
  end)
end)

describe("Ctrl-C", function()
  for _, call in ipairs { "run(scenario)", "compare(scenario, { threshold = { 1, 2 } })" } do
    it("ends gcsim." .. call, function()
      local run = process.lua([[
        local function scenario(vm)
          print "started"
          io.popen("kill -INT $PPID"):close()
          while true do vm:churn(1) end
        end
        require("gcsim").]] .. call .. " print 'went on'", { plain = true })
      assert.same({ 1, "started\n" }, { run.status, run.stdout })
      assert.matches("interrupted!", run.stderr)
    end)
  end
end)

describe("a scenario that sets the locale", function()
  it("leaves it as it was, also when it fails", function()
    local before, other = os.setlocale(), "C.UTF-8"
    local result = gcsim.compare(function()
      error(os.setlocale(other) or other, 0)
    end, { strategy = "stack" })[1]
    assert.same({ other, before }, { result.error, os.setlocale() })
  end)
end)
