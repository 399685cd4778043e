local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local traces = require "spec.import.traces"

local WINDOW = 1 << 16

-- Sizes are powers of two, so their sum names the survivors: O1, O2 and O30.
local SAMPLE = [[
% a comment
a T1 O1 S1 N2 C7
+ T1 O1
+ T1 O1
- T1 O1
a T1 O2 S2 N0
w T1 P1 #1 O2 F24 S8 V0
a T2 O30 S4 N0
c T2 C7 F8 O30
a T1 O4 S8 N0
w T1 P1 #0 O4
r T1 O4 F16 S8 V0
w T1 P1 #0 O0
]]

local function saved(text)
  return files.temp("a.trace", text)
end

local function outcome(text, options)
  local vm <close> = gcsim.new(options)
  vm:replay(saved(text))
  local record = vm:collect()
  return { vm:stats().allocated, record.live, record.live_bytes, vm:height() }
end

describe("vm:replay", function()
  it("allocates a record for each a, and keeps the roots", function()
    assert.same({ 4, 3, 7, 0 }, outcome(SAMPLE))
  end)

  it("labels its objects and names its roots", function()
    local vm <close> = gcsim.new()
    vm:replay(saved(SAMPLE))
    assert.equal(
      "(thread T1) -> record 1 (O1 C7) [2] -> record 2 (O2)",
      tostring(vm:why(vm:find(2)))
    )
    assert.equal("(static C7 F8)", vm:why(vm:find(30))[1].via)
    assert.is_true(vm:is_alive(vm:find(4)))
    vm:collect()
    assert.is_nil(vm:find(4))
  end)

  for _, configuration in ipairs(configurations.all) do
    it("agrees with a plain model under " .. configuration.name, function()
      math.randomseed(#configuration.name)
      local text, model = traces.random(500)
      for _, options in ipairs {
        { stress = true },
        { threshold = 0, policy = "fixed", step = 3 },
        { threshold = 5, nursery = 4, step = 8, verify = true },
        { threshold = 500, unit = "bytes" },
        { policy = "manual" },
      } do
        local vm <close> = configuration:new_vm(options)
        vm:replay(saved(text))
        local record = vm:collect()
        assert.same(
          { model.allocated, #model.live, model.live_bytes },
          { vm:stats().allocated, record.live, record.live_bytes }
        )
        for _, id in ipairs(model.live) do
          for slot, child in ipairs(model.objects[id].slots) do
            assert.equal(vm:find(child), vm:get(vm:find(id), slot))
          end
        end
      end
    end)
  end

  it("collects as the VM's policy says, and lets a listener find objects", function()
    local vm <close> = gcsim.new { threshold = 10, policy = "fixed" }
    local labels = {}
    vm:on_collect(function()
      labels[#labels + 1] = vm:label(vm:find(1))
    end)
    vm:replay(saved("a T1 O1 S8 N0\n+ T1 O1\n" .. ("a T1 O2 S8 N0\n"):rep(28)))
    assert.same({ "O1", "O1", "O1" }, labels)
  end)

  it("gives an id that is allocated again to the new object", function()
    local vm <close> = gcsim.new { threshold = 10 }
    vm:replay(
      saved(
        ("a T1 O1 S8 N0\n"):rep(9) .. "a T1 O1 S9 N0\n+ T1 O1\n" .. ("a T1 O2 S8 N0\n"):rep(3000)
      )
    )
    assert.equal(9, vm:bytes(vm:find(1)))
  end)

  it("keeps the roots of two traces apart", function()
    local vm <close> = gcsim.new()
    vm:replay(saved(SAMPLE))
    vm:replay(saved(SAMPLE))
    assert.equal(14, vm:collect().live_bytes)
    assert.equal(5, vm:id(vm:find(1)))
  end)

  it("needs memory only for the live heap #long", function()
    local writer = [[for i = 1, 1500000 do
      io.write("a T1 O", i, " S8 N0\n+ T1 O", i, "\n- T1 O", i, "\n") end]]
    local reader =
      [[local vm = require("gcsim").new() vm:replay(io.stdin) print(vm:stats().allocated)]]
    local line = ("lua5.4 -e %s | lua5.4 -e %s"):format(
      process.quote(writer),
      process.quote(reader)
    )
    assert.equal("1500000\n", process.run(line, { ulimit = { v = 40000 } }).stdout)
  end)
end)

describe("a trace may count on", function()
  local function under_every_collector(text, expected)
    for _, configuration in ipairs(configurations.collectors) do
      for _, stress in ipairs { false, true } do
        local vm <close> = configuration:new_vm { stress = stress, verify = true }
        vm:replay(saved(text))
        assert.equal(expected, vm:collect().live_bytes, configuration.name)
      end
    end
  end

  it("a new object until its thread's next line", function()
    local three = "a T1 O1 S1 N0\na T2 O2 S2 N1\nr T4 O1\na T3 O3 S4 N0\na T4 O4 S8 N0\n"
    under_every_collector(three .. "+ T2 O2\na T5 O5 S16 N0\nw T1 P2 #0 O1\n", 3)
  end)

  it("it no longer, whatever that line does", function()
    for _, line in ipairs { "r T1 O1", "s T1 P1", "a T1 O3 S8 N0" } do
      for _, between in ipairs { "", "a T2 O2 S8 N0\n" } do
        assert.error_matches(function()
          local text = "a T1 O1 S8 N0\n%s%s\na T3 O4 S8 N0\n+ T1 O1"
          outcome(text:format(between, line), { stress = true })
        end, "object O1 has been freed")
      end
    end
  end)

  local LOCKED = [[
a T1 O1 S1 N1
+ T1 O1
a T1 O2 S2 N0
w T1 P1 #0 O2
a T1 O3 S4 N0
c T1 C1 F1 O3
x T1 L1
x T2 L1
a T1 O4 S8 N0
w T1 P1 #0 O0
c T1 C1 F1 O0
- T1 O1
x T2 L0
a T1 O5 S16 N0
]]

  it("whatever loses a reference while a lock is held", function()
    under_every_collector(LOCKED .. "+ T1 O1\n+ T1 O2\n+ T1 O3\n+ T1 O4\nx T1 L0\n", 15)
    under_every_collector(LOCKED, 0)
  end)

  it("it no longer once the last lock is released", function()
    assert.error_matches(function()
      outcome(LOCKED .. "x T1 L0\na T1 O6 S8 N0\n+ T1 O2", { collector = "refcount" })
    end, "object O2 has been freed")
  end)

  it("a full heap being collected under a lock", function()
    local text = "x T1 L1\n" .. ("a T1 O1 S8 N0\n"):rep(50)
    assert.same({ 50, 0, 0, 0 }, outcome(text, { collector = "refcount", max_heap = 5 }))
  end)
end)

describe("a trace gives the same heap with", function()
  for name, text in pairs {
    ["CRLF"] = SAMPLE:gsub("\n", "\r\n"),
    ["CR"] = SAMPLE:gsub("\n", "\r"),
    ["a BOM"] = "\u{FEFF}" .. SAMPLE,
    ["blank lines"] = SAMPLE:gsub("\n", "\n\n \t\n"),
    ["tabs and spaces"] = SAMPLE:gsub(" ", "\t  "):gsub("\n", " \n "),
    ["no last line end"] = SAMPLE:sub(1, -2),
    ["upper case"] = SAMPLE:upper(),
    ["lower case"] = SAMPLE:lower(),
    ["reordered attributes"] = SAMPLE:gsub("(T%d) ([^\n]*)", "%2 %1"),
    ["other attributes"] = SAMPLE:gsub("\n", " V-1 Z9 Z9 ?\n"),
    ["comments after operations"] = SAMPLE:gsub("\n", " %% O99\n"),
    ["other operations"] = SAMPLE:gsub("\n", "\nx T1 L1\ns T1 P1 F8\nz whatever\n"),
    ["large numbers"] = SAMPLE:gsub("([TOPC])([1-9])", "%190000000000000000%2"),
    ["a very long line"] = SAMPLE:gsub(" S4", (" "):rep(3 * WINDOW) .. "%0"),
  } do
    it(name, function()
      assert.same({ 4, 3, 7, 0 }, outcome(text, { stress = true }))
    end)
  end

  it("the end of the reader's window at any byte", function()
    local text = SAMPLE:gsub("\n", "\r\n")
    for offset = 0, #text do
      local vm <close> = gcsim.new()
      local _, message = pcall(vm.replay, vm, saved((" "):rep(WINDOW - offset) .. text .. "+"))
      assert.matches("line 14: ", message)
      assert.equal(7, vm:collect().live_bytes)
    end
  end)
end)

describe("a bad trace", function()
  for line, cause in pairs {
    ["a T1 O5 S8\n"] = "'a' lacks the attribute N",
    ["a O5 S8 N0\n"] = "'a' lacks the attribute T",
    ["w T1 P1 F0 O2\n"] = "'w' lacks the attribute #",
    ["c T1 C1 O1\n"] = "'c' lacks the attribute F",
    ["+ T1"] = "'+' lacks the attribute O; is the file cut short?",
    ["+ T1 O1 O2"] = "the attribute O must come once",
    ["+ T1 O1x"] = "the attribute O must come once, with an integer",
    ["a T1 O5 S-8 N0"] = "the attribute S must",
    ["+ T1 O18446744073709551617"] = "the attribute O must",
    ["a T1 O5 S8 N1000000000000"] = "N1000000000000 is out of range",
    ["a T1 O5 S68719476736 N0"] = "S68719476736 is out of range",
    ["a T1 O0 S8 N0"] = "O0 means null",
    ["w T1 P1 #2 O2"] = "slot #2 is out of range: P1 has N2",
    ["w T1 P0 #0 O2"] = "object P0 was never allocated",
    ["+ T1 O31"] = "object O31 was never allocated",
    ["- T2 O1"] = "O1 is not a root of thread T2",
    ["hello world"] = "this is not a GarCoSim trace",
  } do
    it("is refused: " .. cause, function()
      local vm <close> = gcsim.new { verify = true }
      local ok, message = pcall(vm.replay, vm, saved(SAMPLE .. line))
      assert.is_false(ok)
      assert.matches("a.trace: line 14: " .. cause, message, nil, true)
      assert.same({ 7, 0 }, { vm:collect().live_bytes, vm:height() })
    end)
  end

  it("is refused when it uses a freed object", function()
    assert.error_matches(function()
      outcome(SAMPLE .. "a T1 O5 S8 N0\n+ T1 O4\n", { stress = true })
    end, "line 15: object O4 has been freed")
  end)

  it("is refused when it is of another format", function()
    for text, cause in pairs {
      [""] = "empty",
      ["\x1f\x8b\8"] = "gzipped",
      ['{"snapshot":{}}'] = "line 1: this is not a GarCoSim trace",
      ["# Title\n\n1 2 3\n"] = "line 3: this is not a GarCoSim trace",
    } do
      assert.error_matches(function()
        outcome(text)
      end, cause)
    end
  end)

  it("names the line at which the heap is full", function()
    local _, message = pcall(outcome, SAMPLE, { max_heap = 2 })
    assert.matches("line 8: out of memory", message)
    assert.equal("out-of-memory", core.error_details(message).kind)
  end)

  it("stops when a listener raises an error or closes the file", function()
    local vm <close> = gcsim.new()
    local file = assert(io.open(saved(("a T1 O1 S8 N0\n"):rep(20000))))
    vm:on_collect(function()
      error("mine", 0)
    end)
    assert.same({ false, "mine" }, { pcall(vm.replay, vm, file) })
    file:seek("set")
    vm:on_collect(function()
      pcall(file.close, file)
    end)
    assert.matches("cannot read the file", select(2, pcall(vm.replay, vm, file)))
  end)
end)
