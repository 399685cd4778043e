-- Films scenarios, and plays films back as the page's script does.
local experiments = require "gcsim.run.experiment"
local viewer = require "gcsim.viewer"
require "gcsim"

local support = {}

function support.record(scenario, options, params)
  local experiment <close> = experiments.open(scenario)
  experiment:set_params(params)
  return viewer.record(experiment, experiment:configure(options))
end

local function sentence_of(film, step)
  local parts = {}
  for index, sentence in ipairs(step[1]) do
    local taken = 1
    parts[index] = film.phrases[sentence[1] + 1]:gsub("[@$]", function(sign)
      taken = taken + 1
      local value = assert(sentence[taken])
      return sign == "$" and tostring(value) or value == 0 and "nil" or ("#%d"):format(value)
    end)
  end
  return table.concat(parts, " ")
end

-- Iterates over each step's sentence and the state after it, rebuilt from the stored changes.
function support.play(film)
  local state = setmetatable({}, {
    __index = function(fields, field)
      fields[field] = {}
      return fields[field]
    end,
  })
  local at = 0
  return function()
    at = at + 1
    local step = film.steps[at]
    if step then
      local changes = step[2]
      for i = 1, #changes, 3 do
        state[film.phrases[changes[i] + 1]][changes[i + 1]] = changes[i + 2] or nil
      end
      return sentence_of(film, step), state
    end
  end
end

-- Every sentence of a run, one step a line.
function support.story(scenario, options, params)
  local lines = {}
  for sentence in support.play(support.record(scenario, options, params).film) do
    lines[#lines + 1] = sentence
  end
  return table.concat(lines, "\n")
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
