-- What worked with a release goes on working. record.sh says where the fixtures come from.
local answers = require "spec.releases.answers"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local units = require "gcsim.format.units"

local FIXTURES = files.root .. "/spec/releases/fixtures/0.1.0"

-- With no list, `compare` runs all the strategies, so each that has come since adds a row.
local NEWER = { "elevator", "green-tea" }

local function without_newer_rows(csv)
  for _, strategy in ipairs(NEWER) do
    csv = csv:gsub("[^\n]*," .. strategy:gsub("%p", "%%%0") .. ",[^\n]*\n", "")
  end
  return csv
end

local folder

local function run(command)
  return process.run(command, { cwd = folder })
end

setup(function()
  folder = files.folder()
  assert.equal(0, run({ "cp", "-R", FIXTURES .. "/.", "." }).status)
end)

describe("a program for 0.1.0", function()
  it("gets the same answers from the Lua API", function()
    local result = run("lua5.4 program.lua")
    assert.equal(0, result.status, result.stderr)
    local next_line = result.stdout:gmatch("([^\n]*)\n")
    for line in io.lines(FIXTURES .. "/program.out") do
      local counts_rows = line == "8\tstring"
      assert.equal(counts_rows and 8 + #NEWER .. "\tstring" or line, next_line())
    end
    assert.is_nil(next_line())
  end)

  local transcript = files.read(FIXTURES .. "/commands.out")
  for command, output, status in transcript:gmatch("%$ ([^\n]+)\n(.-)%[exit (%d+)%]\n") do
    it("gets the same answer from " .. command, function()
      local result = run(command)
      assert.equal(tonumber(status), result.status, result.stderr)
      if output ~= "" then
        answers.assert_kept(output, without_newer_rows(result.stdout))
      end
    end)
  end
end)

describe("a failure that 0.1.0 saved", function()
  for name, case in pairs {
    skips = {
      "left int 1 unmarked",
      broken = "--strategy skips.lua",
      mended = "--strategy right.lua",
    },
    shallow = {
      "left pair 301 unmarked",
      broken = "--strategy shallow.lua",
      mended = "--strategy right.lua",
    },
    endless = { "was stopped", broken = "--strategy endless.lua", mended = "--strategy right.lua" },
    incremental = { "left int 1 unmarked", broken = "", mended = "--barrier dijkstra" },
    generational = { "unmarked", broken = "", mended = "--barrier dijkstra" },
  } do
    it("shows its fault again, until that is mended: " .. name, function()
      local command = ("gcsim run saved/%s-failure.lua "):format(name)
      local result = run(command .. case.broken)
      assert.equal(1, result.status)
      assert.matches(case[1], result.stderr, 1, true)
      assert.equal(0, run(command .. case.mended).status)
    end)
  end
end)

describe("results that 0.1.0 saved", function()
  local function report(paths)
    local result = run(("gcsim report %s --html page.html"):format(paths))
    assert.equal(0, result.status, result.stderr)
    -- What a reader sees: no styles, scripts or tags.
    local page = files.read(folder .. "/page.html")
    return (page:gsub("<style.-</style>", ""):gsub("<script.-</script>", ""):gsub("%b<>", ""))
  end

  -- The median of the repeats, whose number is odd.
  local function longest_pause(result)
    local times = {}
    for i, sample in ipairs(result.samples) do
      times[i] = sample.pause_max_ns
    end
    table.sort(times)
    return units.time(times[(#times + 1) // 2])
  end

  local function assert_shows(text, name)
    for line in io.lines(("%s/saved/%s.json"):format(FIXTURES, name)) do
      local result = dkjson.decode(line)
      for _, words in ipairs {
        result.command,
        result.version,
        result.machine.cpu,
        result.options.collector,
        result.options.strategy,
        result.error and result.error:match("^[^;]*") or longest_pause(result),
      } do
        assert.is_truthy(text:find(words, 1, true), words)
      end
    end
  end

  local NAMES = { "run", "strategies", "collectors", "failed-row", "piped" }

  for _, name in ipairs(NAMES) do
    it("open with every row: " .. name, function()
      assert_shows(report(("saved/%s.json"):format(name)), name)
    end)
  end

  it("open together, and beside today's", function()
    assert.equal(0, run("gcsim run queue.lua --format json >today.json").status)
    local text = report("saved/*.json today.json")
    assert.matches(gcsim.version, text, 1, true)
    for _, name in ipairs(NAMES) do
      assert_shows(text, name)
    end
  end)
end)

describe("the comparison of answers", function()
  it("allows new fields and other times", function()
    answers.assert_kept('{"live":1,"mark_ns":5}', '{"live":1,"mark_ns":6,"more":2}')
    answers.assert_kept("live,mark_ns.lowest\n1,5\n", "more,live,mark_ns.lowest\n2,1,6\n")
  end)

  for change, texts in pairs {
    ["another figure"] = { '{"stats":{"live":1}}', '{"stats":{"live":2}}' },
    ["a lost time"] = { '{"mark_ns":1}', "{}" },
    ["a lost null"] = { '{"max_heap":null}', "{}" },
    ["another cell"] = { "a,b\n1,2\n", "a,b\n1,3\n" },
    ["a lost column"] = { "a,b,c\n1,2,3\n", "a,b\n1,2\n" },
    ["an extra row"] = { "a,b\n1,2\n", "a,b\n1,2\n1,2\n" },
  } do
    it("refuses " .. change, function()
      assert.has_error(function()
        answers.assert_kept(texts[1], texts[2])
      end)
    end)
  end
end)
