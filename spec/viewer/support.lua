-- Records scenarios, and two markers to record them with.
local experiments = require "gcsim.run.experiment"
local viewer = require "gcsim.viewer"
require "gcsim"

local support = {}

function support.record(scenario, options, params)
  local experiment <close> = experiments.open(scenario)
  experiment:set_params(params)
  return viewer.record(experiment, experiment:configure(options))
end

-- Every sentence of a run, one step a line.
function support.story(scenario, options, params)
  local lines, timeline = {}, support.record(scenario, options, params).timeline
  for step in timeline:play() do
    lines[#lines + 1] = timeline:text(step, {})
  end
  return table.concat(lines, "\n")
end

-- Each of `lines` must occur in the story, in this order.
function support.assert_tells(story, lines)
  local from = 1
  for _, line in ipairs(lines) do
    local _, stop = story:find(line, from, true)
    assert(stop, ("missing: %s\n%s"):format(line, story))
    from = stop
  end
end

function support.recursive_marker(heap)
  local function visit(object)
    if heap:mark(object) then
      for child in heap:children(object) do
        visit(child)
      end
    end
  end
  for root in heap:roots() do
    visit(root)
  end
end

function support.reversing_marker(heap)
  local function visit(object, parent)
    for slot = 1, heap:slots(object) do
      local child = heap:get(object, slot)
      if child and heap:mark(child) then
        heap:set(object, slot, parent)
        visit(child, object)
        heap:set(object, slot, child)
      end
    end
  end
  for root in heap:roots() do
    if heap:mark(root) then
      visit(root, nil)
    end
  end
end

return support
