-- Each phase favours sizes of its own, and a few of its blocks outlive it. Those lie scattered
-- among the holes that the rest leave, and the next phase must fit its sizes around them.
local TYPICAL_SIZES = { 32, 400, 96, 2500, 48, 900 }

return {
  description = "Mixed sizes that shift over time, and leave holes",
  params = { phases = 12, allocations = 20000, live_bytes = 1000000, lasting = 0.03 },
  show = {
    params = { phases = 2, allocations = 12, live_bytes = 1000, lasting = 0.25 },
    options = { heap_size = 3000, allocator = "first-fit" },
  },
  tape = true,
  run = function(vm, params)
    vm:push(nil) -- what outlives the phase before
    for phase = 0, params.phases - 1 do
      local typical = TYPICAL_SIZES[phase % #TYPICAL_SIZES + 1]
      local places = math.max(math.min(params.live_bytes // typical, params.allocations), 1)
      local kept_places = math.ceil(places * params.lasting)
      local kept = vm:push_record(kept_places)
      local working = vm:push_record(places)
      for _ = 1, params.allocations do
        vm:push_record(0, math.random(typical // 2, typical * 3 // 2))
        if math.random() < params.lasting then
          vm:set(kept, math.random(kept_places), vm:pop())
        else
          vm:set(working, math.random(places), vm:pop())
        end
      end
      vm:pop(3)
      vm:push(kept)
    end
  end,
}
