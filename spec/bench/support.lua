-- What the parts of the benchmark share.
local core = require "gcsim.core"
local layout = require "gcsim.format.layout"
local statistics = require "gcsim.run.statistics"

local bench = { median = statistics.median, shapes = { "list", "tree", "shuffled", "random" } }

bench.rounds = math.tointeger(tonumber(os.getenv("ROUNDS") or "")) or 3
bench.sizes = {}
for size in (os.getenv("SIZES") or ""):gmatch("%S+") do
  table.insert(bench.sizes, (assert(math.tointeger(tonumber(size)), "SIZES takes whole numbers")))
end
if #bench.sizes == 0 then
  bench.sizes = { 100000, 1000000, 10000000 }
end
bench.largest = math.max(table.unpack(bench.sizes))

-- The nanoseconds that `work(...)` takes, and its result.
function bench.time(work, ...)
  local start = core.now_ns()
  local result = work(...)
  return core.now_ns() - start, result
end

-- Times the whole call, and checks the survivors.
function bench.time_collect(vm, survivors)
  local ns, record = bench.time(vm.collect, vm)
  assert(record.live == survivors, "the wrong number of objects survived")
  return ns, record
end

-- Runs each of `trials` in turn, `rounds` times over, and returns the medians of what they return.
-- With `seconds`, a trial sits out once it has taken that long for each of ROUNDS.
function bench.interleave(trials, rounds, seconds)
  local samples, spent, medians = {}, {}, {}
  local budget = (seconds or math.huge) * 1e9 * bench.rounds
  for _ = 1, rounds or bench.rounds do
    for index, trial in ipairs(trials) do
      samples[index], spent[index] = samples[index] or {}, spent[index] or 0
      if spent[index] < budget then
        local ns, sample = bench.time(trial)
        spent[index] = spent[index] + ns
        table.insert(samples[index], sample)
      end
    end
  end
  for index, values in ipairs(samples) do
    medians[index] = values[1] and statistics.median(values) or false
  end
  return medians
end

-- The bytes in this process's "VmRSS" or "VmHWM"; 0 where the system does not say.
function bench.memory(field)
  local status <close> = io.open("/proc/self/status")
  return status and 1024 * tonumber(status:read("a"):match(field .. ":%s*(%d+)")) or 0
end

-- Runs a command, and returns the numbers that it prints.
function bench.numbers_from(command)
  local pipe = assert(io.popen(command))
  local numbers = {}
  for word in pipe:read("a"):gmatch("%S+") do
    table.insert(numbers, tonumber(word))
  end
  assert(pipe:close(), command .. " failed")
  return table.unpack(numbers)
end

-- Runs spec/bench/children/NAME.lua in a process of its own.
function bench.child(name, ...)
  local words = table.concat({ ... }, " ")
  return bench.numbers_from(
    ("%s spec/bench/children/%s.lua %s"):format(os.getenv("LUA"), name, words)
  )
end

-- Three significant digits.
function bench.figure(value)
  return (value >= 99.95 and "%.0f" or value >= 9.995 and "%.1f" or "%.2f"):format(value)
end

-- A figure beside its target, where `sense` is ">=" or "<=".
function bench.against(value, sense, target)
  if not target then
    return bench.figure(value)
  end
  local met = sense == ">=" and value >= target or sense == "<=" and value <= target
  return ("%s (%s %s%s)"):format(bench.figure(value), sense, target, met and "" or ", MISSED")
end

function bench.print(title, rows)
  io.write(
    "\n",
    layout.paragraph(title),
    "\n",
    layout.columns(rows, "l" .. ("r"):rep(#rows[1] - 1))
  )
  io.flush()
end

return bench
