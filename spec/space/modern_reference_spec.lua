-- Three collectors beside an independent model in ../shared/space, where that is present.
-- Each workload's seed also draws the options. GCSIM_SEEDS asks for more seeds.
local files = require "spec.support.files"
local gcsim = require "gcsim"
local json = require "dkjson"
local process = require "spec.support.process"
local support = require "spec.space.support"
local tables = require "gcsim.tables"

local SHARED = files.root .. "/../shared/space/"
local WORKLOADS = "trees lru queue shifting arrays mutate requests sparse persistent phases"
local PERCENT, LONGER = 12, { phases = 30 } -- of each workload's length: enough to fill the heap
local OLD_SPACES = { immix = "immix", copying = "semi", ["mark-sweep"] = "classes" }

local one_of = support.one_of

local function random_options(collector, base)
  local options = {
    collector = collector,
    heap_size = math.floor(base * one_of(1.2, 1.3, 1.5)),
    alignment = one_of(8, 8, 16),
    line_size = one_of(256, 256, 128, 16),
    block_size = one_of(32768, 32768, 8192),
    defrag = one_of(true, true, true, false),
  }
  if collector == "scavenger" then
    options.old_space, options.tenure = one_of("immix", "copying", "mark-sweep"), one_of(1, 2, 2, 4)
    options.heap_size = options.heap_size * (options.old_space == "copying" and 5 or 3) // 2
    options.nursery_size = one_of(1 << 16, 1 << 18)
  end
  return options
end

-- With a base of 1, the model never gives up for thrashing.
local function for_model(options)
  local run = ("base=1,heap=%d,align=%d,line=%d,block=%d,defrag=%s,sticky=%d"):format(
    options.heap_size,
    options.alignment,
    options.line_size,
    options.block_size,
    options.defrag and "waste" or "never",
    options.collector == "sticky-immix" and 1 or 0
  )
  local space = OLD_SPACES[options.old_space]
  return space
      and ("%s,space=%s,nursery=%d,tenure=%d"):format(
        run,
        space,
        options.nursery_size,
        options.tenure
      )
    or run
end

-- Returns whether there was a collection to agree on.
local function agrees(trace, options, model)
  local vm <close> = gcsim.new(options)
  local fits = pcall(vm.replay, vm, trace)
  local stats, margin = vm:stats(), options.old_space and 0.03 or 0
  assert.equal(model.ok == 1, fits, model.run)
  for figure, expected in pairs {
    collections = model.minor + model.major,
    minor_collections = model.minor,
    marked = model.marked + model.copied,
    moved_bytes = model.copied_bytes,
  } do
    assert.near(expected, stats[figure], margin * expected, figure .. " in " .. model.run)
  end
  return stats.collections > 0
end

describe("the model of immix, sticky-immix and scavenger #long", function()
  if not files.exists(SHARED .. "modern_model.c") then
    return pending("in ../shared/space")
  end
  local folder

  local function output_of(command)
    local result = process.run(command)
    assert.equal(0, result.status, result.stderr)
    return result.stdout
  end

  local function model(trace, runs)
    local lines = output_of { folder .. "/modern_model", trace, table.unpack(runs) }
    local results = {}
    for line in lines:gmatch("[^\n]+") do
      table.insert(results, (json.decode(line)))
    end
    return results
  end

  lazy_setup(function()
    folder = files.folder()
    for _, name in ipairs { "modern_model", "generate" } do
      local source, program = SHARED .. name .. ".c", folder .. "/" .. name
      output_of { "cc", "-O1", source, "-o", program, "-lm" }
    end
  end)

  for position, workload in WORKLOADS:gmatch("()(%S+)") do
    it("agrees on " .. workload, function()
      for round = 1, tonumber(os.getenv("GCSIM_SEEDS") or 1) do
        local seed, trace = 1000 * round + position, folder .. "/workload.trace"
        math.randomseed(seed)
        local length = LONGER[workload] or PERCENT
        output_of(("%s/generate %s %d %d > %s"):format(folder, workload, seed, length, trace))
        local base = model(trace, { "heap=1" })[1].base
        local plan = tables.map({ "immix", "sticky-immix", "scavenger" }, function(collector)
          return random_options(collector, base)
        end)
        -- Over a free list, the model keeps a dead young large object until a full collection.
        if workload == "arrays" and plan[3].old_space == "mark-sweep" then
          plan[3].old_space = "immix"
        end
        for index, expected in ipairs(model(trace, tables.map(plan, for_model))) do
          assert.is_true(agrees(trace, plan[index], expected), expected.run)
        end
      end
    end)
  end
end)
