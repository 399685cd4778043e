-- What users stored with a release opens whole. record.sh says where the fixtures come from.
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local reader = require "gcsim.report.reader"
local units = require "gcsim.format.units"

local HERE = files.root .. "/spec/releases"

-- For each release: the files of results that `report` draws, and for each failure of `check` its
-- fault, the flags that show it and the flags that mend it.
local RELEASES = {
  ["0.1.0"] = {
    results = { "run", "strategies", "collectors", "failed-row", "piped" },
    failures = {
      skips = { "left int 1 unmarked", "--strategy skips.lua", "--strategy right.lua" },
      shallow = { "left pair 301 unmarked", "--strategy shallow.lua", "--strategy right.lua" },
      endless = { "was stopped", "--strategy endless.lua", "--strategy right.lua" },
      incremental = { "left int 1 unmarked", "", "--barrier dijkstra" },
      generational = { "unmarked", "", "--barrier dijkstra" },
    },
  },
  ["0.2.0"] = {
    results = { "run", "space", "trace", "strategies", "sizes", "taped" },
    failures = {
      skips = { "left int 1 unmarked", "--strategy skips.lua", "--strategy right.lua" },
      unscanned = { "freed int 1", "--collector unscanned.lua", "--collector cheney.lua" },
      forgetful = { "freed int 2", "--collector forgetful.lua", "--collector sticky.lua" },
      incremental = { "left int 1 unmarked", "", "--barrier dijkstra" },
    },
  },
}

local copies = {}

-- Commands write files, so they run in a copy of the fixtures.
local function run(release, command, status)
  if not copies[release] then
    copies[release] = files.folder()
    process.run { "cp", "-R", ("%s/fixtures/%s/."):format(HERE, release), copies[release] }
  end
  local result = process.run(command, { cwd = copies[release] })
  assert.equal(status or 0, result.status, result.stderr)
  return result
end

local function fixture(release, name)
  return ("%s/fixtures/%s/%s"):format(HERE, release, name)
end

local function decode_lines(path)
  local values = {}
  for line in io.lines(path) do
    values[#values + 1] = assert(dkjson.decode(line))
  end
  return values
end

local function assert_within(stored, read, path)
  if type(stored) ~= "table" then
    return assert.equal(stored, read or false, path)
  end
  assert.is_table(read, path)
  for key, value in pairs(stored) do
    assert_within(value, read[key], path .. "." .. key)
  end
end

-- What a reader sees: no styles, scripts or tags.
local function report(release, paths)
  local page = run(release, ("gcsim report %s --html /dev/stdout"):format(paths)).stdout
  return (page:gsub("<style.-</style>", ""):gsub("<script.-</script>", ""):gsub("%b<>", ""))
end

-- The median of the repeats, whose number is odd.
local function longest_pause(result)
  local times = {}
  for i, sample in ipairs(result.samples) do
    times[i] = sample.pause_max_ns
  end
  table.sort(times)
  return times[(#times + 1) // 2]
end

local function assert_shows(text, path)
  for _, result in ipairs(decode_lines(path)) do
    local pause = not result.error and longest_pause(result)
    for _, words in ipairs {
      result.command,
      result.version,
      result.machine.cpu,
      result.options.collector,
      result.error and (result.error:match("out of memory") or result.error:match("^[^;]*")) or "",
      pause and pause > 0 and units.time(pause) or "",
    } do
      assert.is_truthy(text:find(words, 1, true), words)
    end
  end
end

for release, stored in pairs(RELEASES) do
  describe("what " .. release .. " stored", function()
    for line in io.lines(fixture(release, "contents.txt")) do
      local name = line:match("^[^:]+")
      it("holds what that release found in it: " .. name, function()
        assert.equal(line .. "\n", run(release, { "lua5.4", HERE .. "/contents.lua", name }).stdout)
      end)
    end

    for name, case in pairs(stored.failures) do
      it("shows its fault again, until that is mended: " .. name, function()
        local command = ("gcsim run saved/%s-failure.lua "):format(name)
        assert.matches(case[1], run(release, command .. case[2], 1).stderr, 1, true)
        run(release, command .. case[3])
      end)
    end

    for _, name in ipairs(stored.results) do
      it("is read with every field, and drawn with every row: " .. name, function()
        local path = fixture(release, "saved/" .. name .. ".json")
        assert_within(decode_lines(path), reader.read(path), name)
        assert_shows(report(release, path), path)
      end)
    end
  end)
end

describe("the results of every release", function()
  it("open together, and beside today's", function()
    run("0.2.0", "gcsim run queue.lua --format json >today.json")
    local paths = {}
    for release, stored in pairs(RELEASES) do
      for _, name in ipairs(stored.results) do
        paths[#paths + 1] = fixture(release, "saved/" .. name .. ".json")
      end
    end
    local text = report("0.2.0", table.concat(paths, " ") .. " today.json")
    assert.matches(gcsim.version, text, 1, true)
    for _, path in ipairs(paths) do
      assert_shows(text, path)
    end
  end)
end)

describe("a collector that was written for 0.2.0", function()
  for _, name in ipairs { "cheney", "sticky", "counting" } do
    it("keeps what is reachable: " .. name, function()
      local line = "gcsim run queue.lua --heap-size 8kB --format json --collector %s.lua"
      local stats = dkjson.decode(run("0.2.0", line:format(name)).stdout).stats
      assert.equal(2001, stats.allocated)
      assert.is_true(stats.freed > 1500 and stats.objects >= 101)
    end)
  end
end)

-- gcsim never reads these back. Users' own programs do, and must manage old and new files alike.
describe("a result that 0.2.0 saved for other programs", function()
  local script = files.read(fixture("0.2.0", "save.sh"))
  for name, status in pairs {
    check = 1,
    inspect = 0,
    minheap = 0,
    profile = 0,
    survival = 0,
    tune = 0,
  } do
    it("has no field that today's lacks: " .. name .. " #long", function()
      local command = script:match("\n(gcsim " .. name .. " [^\n>]*)")
      command = command:gsub("saved/profile", "new"):gsub("saved/ ", "new/ ")
      local today = dkjson.decode(run("0.2.0", command, status).stdout)
      for field, value in pairs(decode_lines(fixture("0.2.0", "saved/" .. name .. ".json"))[1]) do
        assert.equal(type(value), type(today[field]), field)
      end
    end)
  end
end)

describe("a program that follows the manual of 0.1.0", function()
  it("still runs", function()
    run("0.1.0", "lua5.4 program.lua")
  end)

  for command in io.lines(fixture("0.1.0", "commands.txt")) do
    it("still runs: " .. command .. " #long", function()
      run("0.1.0", command)
    end)
  end
end)
