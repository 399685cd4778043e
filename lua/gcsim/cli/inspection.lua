--- What `gcsim inspect` finds out about a VM that holds one file. Objects go by their ids there.
local core = require "gcsim.core"
local tables = require "gcsim.tables"

local inspection = {}

local LINKS_AT_EACH_END = 20

---@class gcsim.NamedObject
---@field id integer
---@field label string

---@class gcsim.NamedLink: gcsim.NamedObject
---@field depth integer From 0. The depths jump where the middle of a long chain is left out.
---@field via string The name of the root or the slot that leads here.

--- One reference to an object. A root has only its name.
---@class gcsim.NamedHolder
---@field id? integer
---@field label? string
---@field via string

---@class gcsim.Explanation: gcsim.NamedObject
---@field bytes integer
---@field retained_objects integer
---@field retained_bytes integer
---@field depth? integer Nil if no root leads to it.
---@field chain gcsim.NamedLink[]
---@field holders? gcsim.NamedHolder[] Only when one object is explained.

---@param vm gcsim.VM
---@param object gcsim.Handle
---@return table
local function identify(vm, object)
  return { id = vm:file_id(object), label = vm:label(object) }
end

---@param vm gcsim.VM
---@param owner gcsim.Handle? Nil for a root.
---@param via string|integer The owner's slot, or the root's name or depth.
---@return string
local function way_from(vm, owner, via)
  if not owner then
    return type(via) == "string" and via or "(root)"
  end
  ---@cast via integer
  local _, name = core.slot(vm, owner, via)
  return name or ("#%d"):format(via - 1) -- as a trace numbers its slots
end

---@param vm gcsim.VM
---@param object gcsim.Handle
---@param objects integer What it retains.
---@param bytes integer
---@return gcsim.Explanation
local function explain(vm, object, objects, bytes)
  local chain, links = vm:why(object) or {}, {}
  for position, link in ipairs(chain) do
    if position <= LINKS_AT_EACH_END or position > #chain - LINKS_AT_EACH_END then
      local owner = position > 1 and chain[position - 1].object or nil
      local way = { depth = position - 1, via = way_from(vm, owner, link.via) }
      links[#links + 1] = tables.merge(identify(vm, link.object), way)
    end
  end
  return tables.merge(identify(vm, object), {
    bytes = vm:bytes(object),
    retained_objects = objects,
    retained_bytes = bytes,
    depth = chain[1] and #chain - 1,
    chain = links,
  })
end

---@param vm gcsim.VM
---@param object gcsim.Handle
---@return gcsim.Explanation
function inspection.explain(vm, object)
  local found = explain(vm, object, vm:retained(object))
  found.holders = tables.map(core.holders(vm, object), function(holder)
    local named = holder.object and identify(vm, holder.object) or {}
    named.via = way_from(vm, holder.object, holder.via)
    return named
  end)
  return found
end

---@class gcsim.Inspection
---@field objects integer All that the file made.
---@field live integer Those that are reachable, which the other figures describe.
---@field live_bytes integer
---@field references integer
---@field leaves integer
---@field depth_median integer
---@field depth_max integer
---@field fan_out_max integer
---@field widest? gcsim.NamedObject
---@field retainers? gcsim.Explanation[]

---@param vm gcsim.VM
---@param top integer How many retainers.
---@return gcsim.Inspection
function inspection.survey(vm, top)
  local survey = core.survey(vm, top)
  return {
    objects = vm:stats().allocated,
    live = survey.objects,
    live_bytes = survey.bytes,
    references = survey.references,
    leaves = survey.leaves,
    depth_median = survey.depth_median,
    depth_max = survey.depth_max,
    fan_out_max = survey.fan_out_max,
    widest = survey.widest and identify(vm, survey.widest),
    retainers = tables.map(survey.retainers, function(retainer)
      return explain(vm, retainer.object, retainer.objects, retainer.bytes)
    end),
  }
end

---@class gcsim.Census: gcsim.Inspection
---@field labels gcsim.LabelTotal[] Those that retain most.
---@field label_count integer Of all.

---@param vm gcsim.VM
---@param top integer How many labels.
---@return gcsim.Census
function inspection.by_label(vm, top)
  local found = inspection.survey(vm, 0) --[[@as gcsim.Census]]
  found.retainers = nil
  found.labels, found.label_count = core.census(vm, top)
  return found
end

return inspection
