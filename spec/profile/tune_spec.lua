local dkjson = require "dkjson"
local files = require "spec.support.files"
local process = require "spec.support.process"
local support = require "spec.profile.support"
local tuning = require "gcsim.profile.tuning"
local view = require "gcsim.cli.views.tuning"

local PAUSE_120 = 'collectgarbage("incremental", 120)'

-- It logs the peak that it sees itself. Another run is no oracle, as its cycles may fall elsewhere.
local STEADY = [[
local kept, highest = {}, 0
for i = 1, 8000 do kept[i] = {} end
for _ = 1, 40000 do
  local garbage = {}
  highest = math.max(highest, collectgarbage("count"))
end
io.open("seen", "a"):write(("%d\n"):format(highest * 1024)):close()
]]

-- The rows, in order and by their setting, and the command's result.
local function tune(source, line, options)
  local result = support.run(source, (line:gsub("TUNE", "gcsim tune --format json")), options)
  local rows = {}
  for text in result.stdout:gmatch("[^\n]+") do
    table.insert(rows, (assert(dkjson.decode(text))))
    rows[rows[#rows].setting] = rows[#rows]
  end
  assert.equal(8, #rows, result.stderr)
  return rows, result
end

describe("gcsim tune", function()
  it("finds the peak that the program itself sees", function()
    local rows, result = tune(STEADY, "TUNE --repeat 1 app.lua")
    local seen = io.lines(result.folder .. "/seen", "n")
    seen() -- the run that shows the output
    for _, row in ipairs(rows) do
      assert.near(seen(), row.peak_bytes, 0.01 * row.peak_bytes, row.setting)
    end
    assert.is_nil(seen())
  end)

  it("recommends the fastest whose worst peak fits", function()
    local rows, result = tune(STEADY, "TUNE --repeat 2 --max-heap 1MB app.lua")
    local fastest
    for _, row in ipairs(rows) do
      assert.equal(math.max(table.unpack(row.samples.peak_bytes)), row.peak_bytes)
      assert.equal(row.peak_bytes <= 1000000, row.fits)
      fastest = row.fits and (not fastest or row.cpu_ns < fastest.cpu_ns) and row or fastest
    end
    for _, row in ipairs(rows) do
      assert.equal(row == fastest, row.recommended)
    end
    assert.equal(0, result.status)
    assert.is_true(rows[PAUSE_120].fits and not rows[8].fits)
  end)

  it("agrees with the contract's counter at a pause of 120, where that is at hand #long", function()
    if not files.exists(support.CONTRACT) or not process.has("pkg-config") then
      return pending("the contract is not beside this checkout")
    end
    local counter = files.folder() .. "/counter"
    local build = "cc -O2 counter.c $(pkg-config --cflags --libs lua5.4) -o " .. counter
    assert.equal(0, process.run(build, { cwd = support.CONTRACT }).status)
    for _, name in ipairs { "finalizers", "leak", "lifetimes" } do
      local source = files.read(("%s/%s.lua"):format(support.CONTRACT, name))
      local counted =
        dkjson.decode(support.run(source, counter .. " inc 120 0 app.lua 60000").stderr)
      local peak = tune(source, "TUNE app.lua 60000", { plain = true })[PAUSE_120].peak_bytes
      assert.near(counted.peak_bytes, peak, 0.05 * counted.peak_bytes, name)
    end
  end)

  it("runs the program as often as it says, shows it once, and ends with the line", function()
    local source = "print('hello', ...) io.open('runs', 'a'):write('x')"
    local result = support.run(source, "gcsim tune --repeat 2 app.lua --repeat")
    assert.matches("runs app.lua 17 times, side effects included", result.stderr)
    assert.equal(17, #files.read(result.folder .. "/runs"))
    assert.equal(1, select(2, result.stdout:gsub("hello\t%-%-repeat\n", "")))
    assert.matches('\n\ncollectgarbage%("%a+"[%d, ]*%)\n$', result.stdout)
    assert.matches("mostly noise", result.stderr)
  end)

  for how, line in pairs {
    ["a file"] = "seq 30000 > in; TUNE --repeat 1 app.lua < in",
    ["a pipe"] = "seq 30000 | TUNE --repeat 1 app.lua",
    ["a pipe that never ends"] = "(seq 30000; yes) | TUNE --repeat 1 app.lua",
  } do
    it("gives every run the same input from " .. how, function()
      local rows, result = tune("for i = 1, 30000 do assert(io.read('n') == i) end", line)
      assert.is_nil(result.stderr:find("status"))
      for _, row in ipairs(rows) do
        assert.is_nil(row.error)
      end
    end)
  end

  it("exits with 1 if nothing fits", function()
    local rows, result = tune(STEADY, "TUNE --repeat 1 --max-heap 100kB app.lua")
    assert.equal(1, result.status)
    assert.matches("no setting fits in 100 kB: the lowest peak is %d+ kB", result.stderr)
    for _, row in ipairs(rows) do
      assert.is_false(row.fits or row.recommended)
    end
  end)

  it("says where the program sets the collector, and if it fails", function()
    local _, result =
      tune("collectgarbage()\npcall(collectgarbage, 'setpause', 100) os.exit(3)", "TUNE app.lua")
    assert.matches('itself, with collectgarbage("setpause") at app.lua:2', result.stderr, 1, true)
    assert.matches("ends with status 3", result.stderr)
    assert.is_nil(select(2, tune("collectgarbage('count')", "TUNE app.lua")).stderr:find("itself"))
  end)

  it("makes a row of a setting that runs away or fails #long", function()
    local rows = tune(
      [[
local pause, t = collectgarbage("setpause", 200), {}
while pause == 400 do t[#t + 1] = ("x"):rep(1000):rep(1000) end
while pause == 120 do end
assert(pause ~= 108)
]],
      "TUNE --repeat 2 app.lua"
    )
    assert.equal("ran away: stopped at 32.0 MB of memory", rows[8].error)
    assert.matches("ran away: stopped after .* of processor time", rows[PAUSE_120].error)
    assert.equal("ended in an error, unlike the first run", rows[4].error)
    assert.same({ false, 1 }, { rows[8].fits, #rows[8].samples.cpu_ns })
    assert.is_nil(rows[7].error)
  end)

  it("runs a program that raises an error only once", function()
    local result = support.run("io.open('runs', 'a'):write('x') error 'no'", "gcsim tune app.lua")
    assert.same({ 1, "x" }, { result.status, files.read(result.folder .. "/runs") })
    assert.matches("app.lua:1: no.*ended in an error", result.stderr)
  end)

  for line, outcome in pairs {
    ["none.lua"] = { 1, "cannot open none.lua.*nothing to tune" },
    ["--max-heap 0 app.lua"] = { 2, "%-%-max%-heap takes a size" },
    ["--repeat 0 app.lua"] = { 2, "%-%-repeat must be an integer" },
  } do
    it("refuses " .. line, function()
      local result = support.run("print 'ran'", "gcsim tune " .. line)
      assert.same({ outcome[1], "" }, { result.status, result.stdout })
      assert.matches(outcome[2], result.stderr)
    end)
  end
end)

describe("the advice", function()
  local function advise(...)
    local rows = {}
    for index, figures in ipairs { ... } do
      local cpu_ns, peak = table.unpack(figures)
      rows[index] = { setting = "s" .. index, cpu_ns = cpu_ns, peak_bytes = peak, fits = true }
      rows[index].samples = { cpu_ns = { cpu_ns }, peak_bytes = { peak } }
    end
    return (view.advice(rows, tuning.choose(rows, false)):gsub("%s+", " "))
  end

  it("is the smallest that is no slower", function()
    local advice = advise({ 100, 100 }, { 50, 200 }, { 90, 80 }, { 104, 70 }, { 130, 65 })
    assert.matches("its peak is %-30%%, and its time %+4%%, .* s4 $", advice)
  end)

  it("says if the fastest that fits leads a default that fits only by noise", function()
    local rows = {}
    for index, times in ipairs { { 100, 90, 110 }, { 95, 89, 120 } } do
      rows[index] = { setting = "s" .. index, cpu_ns = times[1], peak_bytes = index, fits = true }
      rows[index].samples = { cpu_ns = times }
    end
    local advice = view.advice(rows, tuning.choose(rows, true), 5):gsub("%s+", " ")
    assert.matches("no setting is clearly better than the default.* s2 $", advice)
  end)

  it("comes with a warning if the times vary much", function()
    local function caveats(...)
      return view.caveats({ { samples = { cpu_ns = { ... } } } }, { status = 0, cpu_ns = 1e9 })
    end
    assert.same({}, caveats(95, 100, 105))
    assert.matches("vary by ±30%", caveats(80, 100, 140)[1], 1, true)
  end)

  it("is the default if none is better, with what a smaller one would cost", function()
    local advice = advise({ 100, 100 }, { 90, 97 }, { 110, 40 }, { 300, 30 })
    assert.matches("^No setting is better .* s3 changes the peak by %-60%% .* s1 $", advice)
  end)
end)
