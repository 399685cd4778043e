local experiments = require "gcsim.run.experiment"
local files = require "spec.support.files"
local process = require "spec.support.process"

local function refusal(lines)
  local path = files.temp("a.trace", table.concat(lines, "\n"))
  local experiment <close> = experiments.open(path)
  local ok, problem = pcall(experiment.base, experiment, { alignment = 8 })
  return not ok and tostring(problem) or nil
end

local function reachable(roots, slots)
  local seen, queue = {}, {}
  local function visit(id)
    if id ~= 0 and not seen[id] then
      seen[id], queue[#queue + 1] = true, id
    end
  end
  for _, id in ipairs(roots) do
    visit(id)
  end
  for _, id in ipairs(queue) do
    visit(slots[id][1])
    visit(slots[id][2])
  end
  return queue, seen
end

-- A random trace of deep graphs with cycles, from a model that walks its heap at each allocation.
-- Returns its lines, and the objects that a next line may and may not use.
local function random_trace(length)
  local lines, roots, slots, usable, garbage = {}, {}, {}, {}, {}
  local function add(format, ...)
    lines[#lines + 1] = format:format(...)
  end
  local function any()
    return usable[math.random(#usable)]
  end
  local function write(parent, child)
    local slot = math.random(2)
    slot = slots[parent][slot] ~= 0 and 3 - slot or slot
    slots[parent][slot] = child
    add("w T1 P%d #%d O%d", parent, slot - 1, child)
  end
  while #lines < length or lines[#lines]:sub(1, 1) ~= "a" do
    local choice = #usable > 0 and math.random(10) or 1
    if choice <= 3 then
      local live, seen = reachable(roots, slots)
      for _, id in ipairs(usable) do
        garbage[#garbage + 1] = not seen[id] and id or nil
      end
      usable = live
      slots[#slots + 1] = { 0, 0 }
      usable[#usable + 1] = #slots
      add("a T1 O%d S16 N2", #slots)
      if #lines < length then
        write(any(), #slots)
      end
    elseif choice <= 8 then
      write(any(), math.random(9) > 1 and any() or 0)
    elseif #roots < 3 then
      roots[#roots + 1] = any()
      add("+ T1 O%d", roots[#roots])
    else
      add("- T1 O%d", table.remove(roots, math.random(#roots)))
    end
  end
  return lines, usable, garbage
end

describe("a trace that uses an unreachable object", function()
  it("is refused at the line where a plain model refuses it, and no other is #long", function()
    local refused = 0
    for seed = 1, 60 do
      math.randomseed(seed)
      local lines, usable, garbage = random_trace(math.random(50, 800))
      local uses =
        { "+ T1 O%d", "w T1 P%d #0 O0", "c C1 F1 O%d", "w T1 P" .. usable[1] .. " #1 O%d" }
      local last = #lines + 1
      for age = 0, math.min(#garbage - 1, 7) do
        local id = garbage[#garbage - age]
        lines[last] = uses[age % #uses + 1]:format(id)
        assert.matches(("line %d: object [OP]%d is unreachable"):format(last, id), refusal(lines))
        refused = refused + 1
      end
      for index, id in ipairs(usable) do
        lines[last + index - 1] = ("w T1 P%d #0 O0"):format(id)
      end
      assert.is_nil(refusal(lines))
    end
    assert.is_true(refused > 300)
  end)

  it("is refused if that is a ring, which was in use until it was dropped", function()
    assert.matches(
      "line 12: object O2 is unreachable",
      refusal {
        "a T1 O1 S16 N1\n+ T1 O1\na T1 O2 S16 N1\nw T1 P1 #0 O2\na T1 O3 S16 N1\nw T1 P2 #0 O3",
        "w T1 P3 #0 O2\na T1 O4 S16 N0\nw T1 P3 #0 O2\nw T1 P1 #0 O0\na T1 O5 S16 N0\n+ T1 O2",
      }
    )
  end)

  it(
    "is not one that lets go of an object between two allocations, or in another thread",
    function()
      assert.is_nil(refusal {
        "a T1 O1 S16 N1\n+ T1 O1\na T1 O2 S16 N1\nw T1 P1 #0 O2\na T1 O3 S16 N0",
        "- T1 O1\nw T1 P2 #0 O3\n+ T1 O2",
        "a T2 O4 S16 N0\na T1 O5 S16 N0\n+ T2 O4",
      })
    end
  )

  it(
    "is refused at its first such line, though a collection would catch a later one #long",
    function()
      local lines = { "a T1 O1 S16 N0\na T1 O2 S16 N0\n+ T1 O1" }
      for id = 3, 120000 do
        lines[#lines + 1] = ("a T1 O%d S16 N0"):format(id)
      end
      lines[#lines + 1] = "+ T1 O2"
      assert.matches("line 3: object O1 is unreachable", refusal(lines))
    end
  )

  local commands = { "survival", "minheap", "run --heap-size 50x", "compare --heap-size 9x" }
  for _, command in ipairs(commands) do
    it("is refused by gcsim " .. command, function()
      local trace = "a T1 O1 S16 N1\n+ T1 O1\na T1 O2 S100 N0\na T1 O3 S100 N0\nw T1 P1 #0 O2\n"
      local result = process.run(("gcsim %s %s"):format(command, files.temp("a.trace", trace)))
      assert.same({ 1, "" }, { result.status, result.stdout })
      assert.matches("a.trace: line 5: object O2 is unreachable: no root led to it", result.stderr)
    end)
  end
end)
