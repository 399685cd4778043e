local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local dkjson = require "dkjson"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local snapshots = require "spec.import.snapshots"
local traces = require "spec.import.traces"

local function saved(vm)
  local path = files.folder() .. "/a.heapsnapshot"
  vm:save(path)
  return path
end

local function reloaded(vm, options)
  local copy = gcsim.new()
  copy:load(saved(vm), options)
  return copy
end

local function id_in(vm, object)
  return vm:file_id(object) or vm:id(object)
end

-- Each object's size, label and strong edges, by its id.
local function graph(vm)
  local nodes = {}
  for object in vm:objects() do
    local kind = vm:kind(object)
    local node = { vm:bytes(object), vm:label(object) or kind }
    for slot = 1, (kind == "pair" or kind == "record") and vm:slots(object) or 0 do
      local target, name = core.slot(vm, object, slot)
      name = name or kind == "pair" and ({ "left", "right" })[slot] or ("[%d]"):format(slot)
      if target and not name:find("WeakMap") then
        node[#node + 1] = name .. " " .. id_in(vm, target)
      end
    end
    nodes[id_in(vm, object)] = node
  end
  nodes[0] = nil -- the roots
  return nodes
end

local function survivors(vm)
  vm:collect()
  local ids = {}
  for object in vm:objects() do
    ids[id_in(vm, object)] = true
  end
  ids[0] = nil
  return ids
end

-- Objects of every kind, of which the roots keep some.
local function fill_at_random(vm, count)
  local objects = {}
  local function any()
    return objects[math.random(#objects + 1)]
  end
  for i = 1, count do
    local choice = math.random(7)
    objects[i] = choice == 1 and vm:push_int(i)
      or choice == 2 and vm:push_weak(any() or 1)
      or choice <= 4 and vm:push_ephemeron(any() or 1, any())
      or choice == 5 and vm:push_pair(any(), any())
      or vm:push_record(3, math.random(0, 99))
    vm:set_label(objects[i], math.random(3) == 1 and ('"\\\0\né😀 %d'):format(i) or nil)
  end
  for _, object in ipairs(objects) do
    if vm:kind(object) == "record" then
      vm:set(object, math.random(3), any())
      vm:set(object, math.random(3), any())
    end
  end
  for i = 1, 6 do
    vm:set_root("root " .. i, any())
  end
  vm:pop(count - 1)
end

describe("vm:save", function()
  for _, configuration in ipairs(configurations.collectors) do
    it("keeps the graph, sizes, labels and survivors under " .. configuration.name, function()
      math.randomseed(#configuration.name)
      for _ = 1, 10 do
        local vm <close> = configuration:new_vm { threshold = 8, nursery = 5, step = 5 }
        fill_at_random(vm, 40)
        vm:step()
        local copy <close> = reloaded(vm)
        assert.same({ vm:count() + 1, vm:stats().bytes }, { copy:count(), copy:stats().bytes })
        assert.same(graph(vm), graph(copy))
        assert.same(survivors(vm), survivors(copy))
      end
    end)
  end

  it("works between any two slices of a cycle", function()
    math.randomseed(4)
    local vm <close> = gcsim.new { collector = "incremental", policy = "manual", step = 3 }
    fill_at_random(vm, 60)
    local found = {}
    repeat
      vm:step()
      found[#found + 1] = survivors(reloaded(vm))
    until vm:stats().collections > 0
    assert.is_true(#found > 10)
    for _, ids in ipairs(found) do
      assert.same(survivors(vm), ids)
    end
  end)

  it("keeps a snapshot's ids, names and root, and writes it the same way again", function()
    math.randomseed(1)
    local nodes = snapshots.random(60)
    nodes[1].size = 0
    local vm <close> = gcsim.new()
    vm:churn(5)
    vm:collect()
    vm:load(files.temp("a.heapsnapshot", snapshots.text(nodes)))
    local copy <close> = reloaded(vm)
    local cut <close> = reloaded(vm, { cut = "p1" })
    assert.same({ 60, graph(vm) }, { copy:count(), graph(copy) })
    assert.equal(files.read(saved(vm)), files.read(saved(copy)))
    assert.equal(snapshots.reach(nodes, { cut = "p1" }), cut:collect().live)
  end)

  it("keeps a trace's ids and roots", function()
    math.randomseed(2)
    local vm <close> = gcsim.new()
    vm:replay(files.temp("a.trace", (traces.random(200))))
    local copy <close> = reloaded(vm)
    assert.same(graph(vm), graph(copy))
    assert.same(survivors(vm), survivors(copy))
  end)

  it("uses the VM's ids when those of files would repeat", function()
    for _, texts in ipairs {
      { "a T1 O7 S1 N0\na T1 O7 S2 N0\n" },
      { "a T1 O7 S1 N0\n", "a T1 O7 S2 N0\n" },
    } do
      local vm <close> = gcsim.new()
      for _, text in ipairs(texts) do
        vm:replay(files.temp("a.trace", text))
      end
      local copy <close> = reloaded(vm)
      assert.same({ { 1, "O7" }, { 2, "O7" } }, graph(copy))
    end
  end)

  it("keeps a captured heap, whose keys can then be cut", function()
    local key = {}
    local cache = setmetatable({ [key] = { "kept" }, [{}] = { "lost" } }, { __mode = "k" })
    local vm <close> = gcsim.new()
    vm:capture { cache = cache, key = key, [1.5] = {}, "text" }
    local copy <close> = reloaded(vm)
    local cut <close> = reloaded(vm, { cut = "key" })
    assert.same(graph(vm), graph(copy))
    assert.same(survivors(vm), survivors(copy))
    assert.equal(copy:count() - 3, cut:collect().live)
  end)

  it("gives an ephemeron's value to its key, even if that is the ephemeron", function()
    local vm <close> = gcsim.new()
    local ephemeron = vm:push_ephemeron(1, 2)
    vm:set(ephemeron, 1, ephemeron)
    local copy <close> = reloaded(vm)
    assert.same({ [2] = true, [3] = true }, survivors(copy))
  end)

  it("names the roots, and saves an empty heap", function()
    local vm <close> = gcsim.new()
    assert.equal(1, reloaded(vm):count())
    vm:set_root("cache", 5)
    vm:push_int(6)
    local copy <close> = reloaded(vm)
    assert.matches(" .cache -> record 1 (int)", tostring(copy:why(copy:find(1))), nil, true)
    assert.matches(" .stack[1] -> record 2", tostring(copy:why(copy:find(2))), nil, true)
  end)

  it("writes UTF-8, whatever bytes a label has", function()
    math.randomseed(3)
    local vm <close>, labels = gcsim.new(), {}
    local bytes = { 0x22, 0x41, 0x80, 0x90, 0xA0, 0xBF, 0xC0, 0xC3, 0xE0, 0xED, 0xF0, 0xF4, 0xFF }
    for id = 1, 1000 do
      labels[id] = ("."):rep(math.random(4)):gsub(".", function()
        return string.char(bytes[math.random(#bytes)])
      end)
      vm:set_label(vm:push_int(id), labels[id])
    end
    local text, copy <close> = files.read(saved(vm)), reloaded(vm)
    assert.truthy(utf8.len(text) and dkjson.decode(text))
    for id, label in ipairs(labels) do
      assert.equal(utf8.len(label) ~= nil, copy:label(copy:find(id)) == label)
    end
  end)

  it("writes to an open file, and leaves it open", function()
    local vm <close> = gcsim.new()
    local file <close> = assert(io.tmpfile())
    vm:build("tree", 7)
    file:write("title\n")
    vm:save(file)
    file:seek("set")
    assert.equal("title\n" .. files.read(saved(vm)), file:read("a"))
  end)

  it("writes through a link, and keeps the file's permissions", function()
    local folder = files.folder()
    local line = [[echo old >file; chmod 640 file; ln -s file link
      lua5.4 -e 'require("gcsim").new():save("link")'; ls -lA | cut -c1-10; head -c 11 file]]
    local run = process.run(line, { cwd = folder })
    assert.matches('\n%-rw%-r%-%-%-%-%-\nl[^\n]*\n{"snapshot"$', run.stdout)
  end)

  it("leaves the earlier file, and no draft, when a write fails", function()
    local line = [[echo old >file; trap "" XFSZ
      lua5.4 -e 'local vm = require("gcsim").new() vm:build("list", 9999) vm:save("file")'
      ls -A; cat file]]
    local run = process.run(line, { cwd = files.folder(), ulimit = { f = 8 } })
    assert.equal("file\nold\n", run.stdout)
    assert.matches("cannot write file: File too large", run.stderr)
  end)

  it("names the cause of any other failure", function()
    local vm <close> = gcsim.new()
    local read_only <close> = assert(io.open(files.temp("a", "")))
    for file, cause in pairs {
      [files.folder() .. "/no/such"] = "cannot write .*/no/such: No such file",
      [files.folder()] = "cannot write .*directory",
      [read_only] = "cannot write the file",
      [5] = "expected a path or an open file, got 5",
    } do
      assert.error_matches(function()
        vm:save(file)
      end, cause)
    end
  end)
end)
