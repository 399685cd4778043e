-- lua5.4 save.lua HEAP FILE: saves one of these heaps, and prints what gcsim says of it as JSON.
local core = require "gcsim.core"
local dkjson = require "dkjson"

local HEAPS = {}

function HEAPS.kinds(vm)
  local key, record = vm:push_pair(1, 2), vm:push_record(3, 1000)
  vm:set_label(key, 'a "key"\né😀')
  vm:set(record, 2, vm:push_weak(key))
  vm:set(record, 3, vm:push_ephemeron(key, vm:push_record(0, 5000)))
  vm:set_root("key", key)
  vm:set_root("record", record)
  vm:pop(vm:height())
end

function HEAPS.random(vm)
  vm:build("random", 2000)
end

function HEAPS.lua(vm)
  vm:capture()
end

local vm <close> = core.new()
HEAPS[arg[1]](vm)
vm:collect()
vm:save(arg[2])

local objects = {}
for object in vm:objects() do
  local label = vm:label(object) or vm:kind(object)
  objects[#objects + 1] = {
    id = vm:id(object),
    label = utf8.len(label) and label or nil,
    bytes = vm:bytes(object),
    -- A file has no way to say that an ephemeron is needed as well as its key.
    retained = (arg[1] ~= "kinds" or label ~= "record" and label ~= "ephemeron")
        and select(2, vm:retained(object))
      or nil,
  }
end
print(dkjson.encode(objects))
