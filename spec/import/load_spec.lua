local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local snapshots = require "spec.import.snapshots"

local SAMPLE = snapshots.text(snapshots.sample)
local WINDOW = 1 << 16
local HIGHEST = "18446744073709551615"

local function saved(text)
  return files.temp("a.heapsnapshot", text)
end

local function survivors(vm)
  local record = vm:collect()
  return { record.live, record.live_bytes }
end

-- All that a script can see of a file.
local function contents(text, options)
  local vm <close> = gcsim.new()
  vm:load(saved(text), options)
  local objects = {}
  for object in vm:objects() do
    local seen = { vm:label(object), vm:bytes(object), vm:file_id(object) }
    for slot = 1, vm:slots(object) do
      local target, name = core.slot(vm, object, slot)
      seen[#seen + 1] = { target and vm:id(target), name }
    end
    objects[#objects + 1] = seen
  end
  return objects
end

describe("vm:load", function()
  it("makes a record for each node, in order, with a slot for each edge", function()
    assert.same({
      { "(synthetic)", 0, 1, { 2, "cache" }, { 4, "[7]" }, {} },
      { "Map", 32, 3, { 3, "a" }, { 4, "cache" } },
      { "Entry", 100, 4000000001, { 2, "owner" } },
      { "Shared", 1000, 7 },
      { "Garbage", 10000, 9 },
    }, contents(SAMPLE))
  end)

  it("pushes the root, and collects only before it starts", function()
    local vm <close> = gcsim.new { stress = true }
    local root = vm:load(saved(SAMPLE))
    assert.same({ root, 1, 1, 5 }, { vm:peek(), vm:height(), vm:stats().collections, vm:count() })
    assert.same({ 4, 1132 }, survivors(vm))
  end)

  it("cuts only properties", function()
    local vm <close> = gcsim.new()
    vm:load(saved(SAMPLE), { cut = "cache" })
    assert.equal(vm:find(7), vm:get(vm:find(3), 2))
    assert.same({ 2, 1000 }, survivors(vm))
  end)

  it("decodes the escapes in labels and in the name to cut", function()
    local text = SAMPLE:gsub('"cache"', [["c\u00e9\ud83d\ude00\"\\"]]):gsub("Map", [[a\n\u0000]])
    assert.equal("a\n\0", contents(text)[2][1])
    assert.same({ nil, 'cé😀"\\' }, contents(text, { cut = 'cé😀"\\' })[1][4])
  end)

  for _, configuration in ipairs(configurations.all) do
    it("agrees with a plain walk under " .. configuration.name, function()
      math.randomseed(4)
      local vm <close> = configuration:new_vm { verify = true, threshold = 50, step = 20 }
      for round = 1, 4 do
        local nodes, cut = snapshots.random(100), round % 2 == 0 and "p1" or nil
        vm:churn(70)
        vm:load(saved(snapshots.text(nodes)), { cut = cut })
        vm:churn(70)
        local count, bytes, depths = snapshots.reach(nodes, { cut = cut })
        assert.same({ count, bytes }, survivors(vm))
        for index, node in ipairs(nodes) do
          local object = vm:find(node.id)
          assert.equal(depths[index] and node.name, object and vm:label(object))
        end
        vm:pop()
      end
    end)
  end

  it("reads an open file from where it stands, and leaves it open", function()
    local vm <close> = gcsim.new()
    local file <close> = assert(io.open(saved("title\n" .. SAMPLE)))
    assert(file:read("l"))
    vm:load(file)
    assert.same({ 5, "file" }, { vm:count(), io.type(file) })
  end)

  it("keeps no memory for the heaps that are gone #long", function()
    local nodes = {}
    for index = 1, 500 do
      nodes[index] = { name = ("x"):rep(2000) .. index }
    end
    local run = process.lua(
      ([[local vm = require("gcsim").new()
      for _ = 1, 300 do vm:load(%q) vm:find(1) vm:pop() vm:collect() end]]):format(
        saved(snapshots.text(nodes))
      ),
      { ulimit = { v = 100000 } }
    )
    assert.same({ 0, "" }, { run.status, run.stderr })
  end)
end)

describe("a snapshot gives the same heap with", function()
  local document = snapshots.document(snapshots.sample)
  local pretty = snapshots.encode(document, nil, true)
  local others = [=["trace_tree":[[1,[2]],{"a":"]}\"\\"}],"n":-1.5e3,"t":null,"s":"}",]=]
  for name, text in pairs {
    ["a BOM and blank lines"] = "\u{FEFF}\n\n" .. SAMPLE .. "\n\n",
    ["pretty printing"] = pretty,
    ["CRLF and tabs"] = pretty:gsub("\n", "\r\n"):gsub("  ", "\t"):gsub(",", " , "),
    ["sorted keys"] = snapshots.encode(document, { "edges", "nodes", "snapshot", "strings" }),
    ["reversed keys"] = snapshots.encode(
      document,
      { "strings", "edges", "nodes", "snapshot" },
      true
    ),
    ["other keys"] = SAMPLE:gsub('"nodes":', others .. "%0"):gsub("}$", ',"last":true}'),
    ["deep nesting"] = '{"a":' .. ("["):rep(1e6) .. ("]"):rep(1e6) .. "," .. SAMPLE:sub(2),
    ["escapes in its keys"] = SAMPLE:gsub('"nodes"', [["n\u006fdes"]]):gsub("weak", [[w\u0065ak]]),
    ["no counts"] = SAMPLE:gsub(',"node_count":5,"edge_count":6', ""),
    ["another layout"] = snapshots.text(snapshots.sample, {
      node_fields = { "edge_count", "detachedness", "id", "name", "x", "self_size", "type" },
      edge_fields = { "to_node", "x", "type", "name_or_index" },
      edge_types = { "weak", "internal", "property", "element" },
    }),
  } do
    it(name, function()
      assert.not_equal(SAMPLE, text)
      assert.same(contents(SAMPLE), contents(text))
    end)
  end

  it("the end of the reader's window at any byte #long", function()
    local escaped = snapshots.encode(document, { "edges", "snapshot" }):gsub("Map", [[\\\"]])
    local expected = contents(escaped)
    for offset = 0, #escaped do
      assert.same(expected, contents((" "):rep(WINDOW - offset) .. escaped))
    end
  end)

  it("2^64 - 1 where no number is needed, as Julia writes for an unknown index", function()
    local nodes = { { edges = { { "element", 77777, 2 } } }, { id = 9 } }
    local other = snapshots.document(nodes)
    other.nodes[6] = 77777 -- a field that gcsim does not read
    local vm <close> = gcsim.new()
    local root = vm:load(saved((snapshots.encode(other):gsub("77777", HIGHEST))))
    assert.equal(vm:find(9), vm:get(root, 1))
  end)

  it("a type that it does not declare", function()
    local nodes = { { name = "", type = 12, edges = { { 999, "x", 1 } } } }
    assert.same({ { "(unnamed)", 16, 1, { 1, "x" } } }, contents(snapshots.text(nodes)))
  end)
end)

describe("a bad snapshot", function()
  -- Also checks that the VM is as it was.
  local function refusal(file, options, vm_options)
    local vm <close> = gcsim.new(vm_options)
    local kept = vm:push_int(1)
    local ok, message = pcall(vm.load, vm, file, options)
    assert.is_false(ok)
    assert.same({ 1, 1, kept }, { vm:count(), vm:height(), vm:peek() })
    assert.is_nil(vm:find(1))
    assert.equal(2, vm:id(vm:push_int(2)))
    return message
  end

  local function changed(key, index, value)
    local document = snapshots.document(snapshots.sample)
    local part = document[key] or document.snapshot.meta[key]
    part[index] = value
    return snapshots.encode(document)
  end

  -- The text, the cause, and what stands at the byte that the message gives.
  for _, case in ipairs {
    { "", "empty", "" },
    { "\x1f\x8b\8\0", "gzipped", "\x1f" },
    { "\xff\xfe{\0", "UTF-16", "\xff" },
    { "a T1 O1 S8 N0\n", "not a V8 heap snapshot", "a T1" },
    { '{"name": "package"}', 'ends without "snapshot"', "" },
    { SAMPLE:gsub('"strings"', '"other"'), 'ends without "strings"', "" },
    { SAMPLE .. "{}", "expected the end of the file", "{}" },
    { SAMPLE:gsub('"edges"', '"nodes":[],%0'), '"nodes" comes twice', "[]" },
    { SAMPLE:gsub('"meta":', "%0:"), "the header is not a valid JSON object", '{"meta' },
    { '{"snapshot":' .. ("["):rep(5e5) .. ("]"):rep(5e5) .. "}", "not a valid JSON", "[[" },
    { changed("snapshot", "x", ("x"):rep(1 << 20)), "longer than 1 MiB", '{"meta' },
    { changed("node_fields", 4, "size"), 'lacks "self_size"', '{"meta' },
    { changed("edge_types", 1, "none"), "lacks the list of names in meta.edge_types", '{"meta' },
    { changed("snapshot", "node_count", 1000000000000), "node_count is 1000000000000", '{"meta' },
    { changed("snapshot", "node_count", -1), "node_count that is no integer", '{"meta' },
    { changed("snapshot", "node_count", 500000000), "holds 5 nodes, but the header's", "[4,0" },
    { changed("snapshot", "edge_count", 7), "holds 6 edges, but the header's", "[2," },
    { changed("nodes", 5, 4), "edge_count fields add up to 7", "[2," },
    { changed("nodes", 31, 77), "only 1 of its 6 fields", "77" },
    { changed("nodes", 4, 1 << 36), "self_size 68719476736 is out of range", "68719476736" },
    { changed("nodes", 5, 1 << 32), "edge_count 4294967296 is out of range", "4294967296" },
    { changed("nodes", 2, 1 << 32), "name 4294967296 is out of range", "4294967296" },
    { changed("nodes", 2, 777):gsub("777", HIGHEST), "name " .. HIGHEST .. " is out of", HIGHEST },
    { changed("nodes", 3, 777):gsub("777", HIGHEST), "id " .. HIGHEST .. " is out of", HIGHEST },
    { changed("edges", 5, 777):gsub("777", "18446744073709551616"), "from 0 to 2^64 - 1", "," },
    { changed("nodes", 4, -8), "expected an integer", "-8" },
    { changed("nodes", 4, 1.5), "expected ',' or ']'", ".5" },
    { changed("edges", 2, 99), "name 99 is out of range", "99" },
    { changed("edges", 3, 30), "offset 30 is out of range", "30" },
    { changed("edges", 9, 6 << 32), "offset 25769803776 is out of range", "25769803776" },
    { changed("edges", 3, 13), "offset 13 starts no node", "13" },
    { changed("strings", 2, 5), "expected a string", "5" },
    { snapshots.text {}, "no root", "[]" },
  } do
    local text, cause, there = table.unpack(case)
    it("is refused: " .. cause, function()
      local message = refusal(saved(text))
      assert.matches(cause, message, nil, true)
      local byte = tonumber(message:match("a%.heapsnapshot: byte (%d+): "))
      assert.equal(there, text:sub(byte + 1, byte + math.max(#there, 1)))
    end)
  end

  it("is refused when it is cut short at any byte", function()
    for length = 1, #SAMPLE - 1 do
      assert.matches("byte " .. length .. ": .*cut short", refusal(saved(SAMPLE:sub(1, length))))
    end
  end)

  it("is refused when the heap is too small", function()
    assert.matches("out of memory", refusal(saved(SAMPLE), nil, { max_heap = 5 }))
    assert.matches("out of memory", refusal(saved(SAMPLE), nil, { max_heap = 1e4, unit = "bytes" }))
  end)

  it("is refused with wrong arguments", function()
    assert.matches("cannot open /no/such: No such file", refusal("/no/such"))
    assert.matches("cannot read .*directory", refusal(files.folder()))
    assert.matches("expected a path or an open file, got 5", refusal(5))
    assert.matches("unknown option 'cuts' .*cut", refusal(saved(SAMPLE), { cuts = "a" }))
    assert.matches("cut must be a string", refusal(saved(SAMPLE), { cut = 1 }))
    assert.matches("options must be a table", refusal(saved(SAMPLE), "cache"))
    local file = assert(io.open(saved(SAMPLE)))
    file:close()
    assert.matches("the file is closed", refusal(file))
  end)

  it("has a kind", function()
    assert.equal("input", core.error_details(refusal(saved("{}"))).kind)
    local full = refusal(saved(SAMPLE), nil, { max_heap = 5 })
    assert.equal("out-of-memory", core.error_details(full).kind)
  end)

  it("blames the caller's line", function()
    local _, message = pcall(function()
      gcsim.new():load(saved("{}"))
    end)
    assert.matches("^[^:]*load_spec.lua:%d+: ", message)
  end)
end)

describe("questions about a loaded heap:", function()
  local vm
  before_each(function()
    vm = gcsim.new()
    vm:churn(3)
    vm:load(saved(SAMPLE))
  end)

  it("why shows the file's ids, labels and the names of edges", function()
    local text = tostring(vm:why(vm:find(4000000001)))
    assert.matches("%.cache %-> record 3 %(Map%) %.a %-> record 4000000001 %(Entry%)$", text)
  end)

  it("file_id is the opposite of find", function()
    assert.equal(4000000001, vm:file_id(vm:find(4000000001)))
    assert.is_nil(vm:file_id(vm:push_int(1)))
    assert.is_nil(vm:file_id(vm:capture {}))
  end)

  it("why numbers a slot whose name is blank", function()
    local edges = { { "internal", "", 2 }, { "property", " \n", 3 } }
    vm:load(saved(snapshots.text { { edges = edges }, {}, {} }))
    assert.matches("(Object) [1] -> record 3", tostring(vm:why(vm:find(3))), nil, true)
    assert.matches("(Object) [2] -> record 5", tostring(vm:why(vm:find(5))), nil, true)
  end)

  it("retained counts what only that object keeps", function()
    assert.same({ 2, 132 }, { vm:retained(vm:find(3)) })
    assert.same({ 0, 0 }, { vm:retained(vm:find(9)) })
  end)

  it("set_label replaces or removes a label", function()
    local map, int = vm:find(3), vm:push_int(1)
    assert.is_nil(vm:label(int))
    vm:set_label(map, "mine")
    assert.matches("(mine)", tostring(vm:why(map)), nil, true)
    vm:set_label(map, nil)
    for _ = 1, 200 do
      vm:set_label(int, "a number")
    end
    assert.same({ nil, "a number" }, { vm:label(map), vm:label(int) })
  end)

  it("find gives nil for an id that is unknown or freed", function()
    vm:collect()
    assert.is_nil(vm:find(2))
    assert.is_nil(vm:find(9))
    assert.error_matches(function()
      vm:find("3")
    end, "id must be an integer")
  end)

  it("find prefers the latest file, also beside a large heap", function()
    local first = vm:find(3)
    vm:build("list", 1000)
    local root = vm:load(saved(SAMPLE))
    local second = vm:find(3)
    assert.equal(vm:get(root, 1), second)
    vm:pop()
    vm:collect()
    assert.equal(first, vm:find(3))
  end)
end)
