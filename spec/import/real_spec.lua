-- Real heaps and traces with known answers. They lie outside the project, and may be absent.
local configurations = require "spec.support.configurations"
local core = require "gcsim.core"
local dkjson = require "dkjson"
local files = require "spec.support.files"

local DATA = files.root .. "/../shared/data/"

local function assert_survivors(vm, expected, name)
  local record = vm:collect()
  assert.same(
    { expected.objects or expected.allocated, expected.live, expected.live_bytes },
    { vm:stats().allocated, record.live, record.live_bytes },
    name
  )
end

local function check_trace(path, expected)
  for _, configuration in ipairs(configurations.all) do
    for _, options in ipairs { {}, { stress = true }, { threshold = 3, nursery = 5, step = 5 } } do
      local vm <close> = configuration:new_vm(options)
      vm:replay(path)
      assert_survivors(vm, expected, configuration.name)
    end
  end
end

local function check_snapshot(path, expected, cut)
  for _, configuration in ipairs(configurations.all) do
    local too_deep = configuration.strategy == "recursive" and path:find("list") and not cut
    if not too_deep then
      local vm <close> = configuration:new_vm()
      vm:load(path, { cut = cut })
      assert_survivors(vm, expected, configuration.name)
    end
  end
end

local function check_questions(path, expected)
  local vm <close> = core.new()
  vm:load(path)
  local slots = 0
  for object in vm:objects() do
    slots = slots + vm:slots(object)
  end
  assert.equal(expected.edges, slots)
  for _, retainer in ipairs(core.survey(vm, 10).retainers) do
    assert.same({ vm:retained(retainer.object) }, { retainer.objects, retainer.bytes })
  end
  local saved, copy <close> = files.folder() .. "/copy", core.new()
  vm:save(saved)
  copy:load(saved)
  assert_survivors(copy, expected)
  local known = expected.retained
  if known then
    assert.same({ known.objects, known.bytes }, { vm:retained(vm:find(known.id)) })
  end
end

describe("the known answers hold #long for", function()
  if not files.exists(DATA .. "expected.json") then
    return pending("real heaps, in ../shared/data")
  end
  for name, expected in pairs(dkjson.decode(files.read(DATA .. "expected.json"))) do
    it(name, function()
      if name:find("%.trace$") then
        return check_trace(DATA .. name, expected)
      end
      check_snapshot(DATA .. name, expected)
      check_questions(DATA .. name, expected)
      local cut = expected.cut or expected.cut_keys
      if cut then
        check_snapshot(DATA .. name, cut, cut.name)
      end
    end)
  end
end)
