local files = require "spec.support.files"
local gcsim = require "gcsim"
local process = require "spec.support.process"
local snapshots = require "spec.import.snapshots"

local function saved(nodes)
  return files.temp("a.heapsnapshot", snapshots.text(nodes))
end

-- The sorted labels of the survivors that match.
local function survivors(path, cut, pattern)
  local vm <close> = gcsim.new()
  vm:load(path, { cut = cut })
  vm:collect()
  local labels = {}
  for object in vm:objects() do
    labels[#labels + 1] = vm:label(object):match(pattern)
  end
  table.sort(labels)
  return table.concat(labels, " ")
end

describe("cut", function()
  -- As V8 lists them: a and b lie in the store, g in a cell, and both twins hold T.
  local owner = {
    { "property", "a", 4 },
    { "property", "b", 5 },
    { "property", "g", 6 },
    { "property", "twin1", 7 },
    { "property", "twin2", 7 },
    { "internal", "properties", 2 },
  }
  local store = {
    { "hidden", 0, 4 },
    { "internal", "1", 5 },
    { "internal", "2", 3 },
    { "hidden", 3, 7 },
    { "hidden", 4, 7 },
  }
  local nodes = {
    { name = "owner", edges = owner },
    { name = "(object properties)", edges = store },
    { name = "system / PropertyCell", edges = { { "internal", "value", 6 } } },
    { name = "A" },
    { name = "B" },
    { name = "G" },
    { name = "T" },
  }

  it("clears a property's second edge too, and no other", function()
    local path = saved(nodes)
    for cut, left in pairs {
      a = "B G T",
      g = "A B T",
      twin1 = "A B G T",
      properties = "A B G T",
      [{}] = "A B G T",
      [{ "twin1", "twin2" }] = "A B G",
      [{ "b", "g", "b", "none" }] = "A T",
    } do
      assert.equal(left, survivors(path, cut, "^%u$"))
    end
  end)

  it("takes a property named 'properties' for no backing store", function()
    local path = saved {
      { name = "owner", edges = { { "property", "a", 3 }, { "property", "properties", 2 } } },
      { name = "list", edges = { { "element", 0, 3 } } },
      { name = "A" },
    }
    assert.equal("A", survivors(path, "a", "^%u$"))
  end)

  it("is applied for each --param", function()
    for _, command in ipairs { "inspect", "run" } do
      local flags = { "--param", "cut=a", "--param", "cut=g", "--format", "json" }
      local run = process.gcsim { command, saved(nodes), table.unpack(flags) }
      assert.matches(command == "run" and '"objects":5' or '"live":5', run.stdout)
    end
  end)

  it("refuses what is no list of names", function()
    for cut, cause in pairs {
      [{ 1 }] = "each name to cut must be a string",
      [{ cache = true }] = "cut must be a list, but has the key 'cache'",
    } do
      assert.error_matches(function()
        survivors(saved(nodes), cut)
      end, cause)
    end
  end)
end)

describe("a WeakMap's value", function()
  local entry = "1 / part of key (Key @3) -> value (Value @7) pair in WeakMap (table @5)"
  local nodes = {
    { name = "App", edges = { { "property", "key", 2 }, { "internal", "table", 3 } } },
    { name = "Key", edges = { { "internal", entry, 4 } } },
    { name = "Table", edges = { { "weak", "0", 2 }, { "internal", entry, 4 } } },
    { name = "Value", size = 1000 },
  }

  it("belongs to its key", function()
    local vm <close> = gcsim.new()
    vm:load(saved(nodes))
    assert.same({ 2, 1016 }, { vm:retained(vm:find(3)) })
    assert.equal(vm:find(3), vm:why(vm:find(7))[2].object)
    assert.equal("App Table", survivors(saved(nodes), "key", ".*"))
  end)
end)

describe("in Node, cut frees what setting the property to null frees #long", function()
  local spec = process.has("node") and it or pending
  spec("wherever V8 keeps the property", function()
    local folder = files.folder()
    local script = [[
      const make = (name) => Buffer.from(`kept ${name} here`).toString();
      const save = (name) => require("v8").writeHeapSnapshot(`${process.argv[1]}/${name}`);
      const owners = {};
      (() => {
        const app = (globalThis.app = { inLiteral: make("literal") });
        app.addedLate = make("late");
        app.firstTwin = app.secondTwin = make("twin");
        app.dictionary = Object.create(null);
        app.dictionary.inDictionary = make("dictionary");
        app.type = class { static staticField = make("static") };
        globalThis.globalVariable = make("global");
        app.weakKey = {};
        app.weakMap = new WeakMap([ [app.weakKey, make("weak")] ]);
        Object.assign(owners, { inLiteral: () => app, addedLate: () => app, firstTwin: () => app,
          inDictionary: () => app.dictionary, staticField: () => app.type, weakKey: () => app,
          globalVariable: () => globalThis, secondTwin: () => app });
      })();
      setTimeout(() => {
        save("whole");
        for (const name of process.argv.slice(2)) { owners[name]()[name] = null; save(name) }
      })]]
    local names = { "inLiteral", "addedLate", "firstTwin", "inDictionary", "staticField" }
    table.move({ "globalVariable", "weakKey", "secondTwin" }, 1, 3, #names + 1, names)
    assert.equal(0, process.run({ "node", "-e", script, folder, table.unpack(names) }).status)
    local counts = {}
    for count, name in ipairs(names) do
      local in_node = survivors(folder .. "/" .. name, nil, "^kept (%a+) here$")
      local cut = { table.unpack(names, 1, count) }
      assert.equal(in_node, survivors(folder .. "/whole", cut, "^kept (%a+) here$"), name)
      counts[count] = #in_node
    end
    assert.is_true(counts[1] > counts[2] and counts[2] == counts[3] and counts[8] < counts[7])
  end)
end)
