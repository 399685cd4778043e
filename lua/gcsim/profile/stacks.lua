--- A profile's stacks by function, whichever of its lines made a call.
local findings = require "gcsim.profile.findings"

local stacks = {}

--- A function under one chain of callers. Its bytes include those of its callees.
---@class gcsim.CallNode
---@field func? gcsim.CountedFunction The root has none.
---@field callees gcsim.CallNode[]
---@field bytes integer
---@field live_bytes integer

---@class gcsim.FunctionTotal
---@field func gcsim.CountedFunction
---@field own_bytes integer
---@field own_live_bytes integer
---@field bytes integer With all that it called.

--- Such as "serve (app.lua:12)".
---@param func gcsim.CountedFunction
---@param aliases? table<string, string>
---@return string
function stacks.name(func, aliases)
  local source = aliases and aliases[func.source] or func.source
  local place = func.line > 0 and source .. ":" .. func.line or source
  return func.name ~= "" and ("%s (%s)"):format(func.name, place) or place
end

--- A script's compilation has the name of its main chunk, and so counts as part of that.
---@param counted gcsim.CountedStacks
---@return gcsim.CallNode root
function stacks.tree(counted)
  local root = { callees = {}, bytes = 0, live_bytes = 0 }
  local nodes, of_stack, by_function = {}, { [0] = root }, { [root] = {} }
  local by_name, functions = {}, {}
  for index, func in ipairs(counted.functions) do
    local name = stacks.name(func)
    by_name[name] = by_name[name] or func
    functions[index] = by_name[name]
  end
  for stack, line in ipairs(counted.line) do
    local caller, func = of_stack[counted.callers[stack]], functions[counted.lines[line].func]
    local node = by_function[caller][func]
    if not node then
      node = { func = func, caller = caller, callees = {}, bytes = 0, live_bytes = 0 }
      by_function[caller][func], by_function[node] = node, {}
      table.insert(caller.callees, node)
      table.insert(nodes, node)
    end
    of_stack[stack] = node
  end
  for index, stack in ipairs(counted.tallies.stack) do
    local node = of_stack[stack]
    node.bytes = node.bytes + counted.tallies.bytes[index]
    node.live_bytes = node.live_bytes + counted.tallies.live_bytes[index]
  end
  for index = #nodes, 1, -1 do -- callees come after their callers
    local node, caller = nodes[index], nodes[index].caller
    caller.bytes, caller.live_bytes = caller.bytes + node.bytes, caller.live_bytes + node.live_bytes
  end
  return root
end

--- The functions, by what they allocate themselves. One that recurses has each byte once.
---@param root gcsim.CallNode
---@return gcsim.FunctionTotal[]
function stacks.totals(root)
  local totals, by_function, is_open = {}, {}, {}
  local function visit(node)
    local func = node.func
    if not by_function[func] then
      by_function[func] = { func = func, own_bytes = 0, own_live_bytes = 0, bytes = 0 }
      table.insert(totals, by_function[func])
    end
    local total, was_open = by_function[func], is_open[func]
    local own, own_live = node.bytes, node.live_bytes
    is_open[func] = true
    for _, callee in ipairs(node.callees) do
      own, own_live = own - callee.bytes, own_live - callee.live_bytes
      if callee.bytes > 0 then
        visit(callee)
      end
    end
    is_open[func] = was_open
    total.own_bytes, total.own_live_bytes = total.own_bytes + own, total.own_live_bytes + own_live
    total.bytes = total.bytes + (was_open and 0 or node.bytes)
  end
  for _, outermost in ipairs(root.callees) do
    if outermost.bytes > 0 then
      visit(outermost)
    end
  end
  return findings.largest_first(totals, "own_bytes")
end

return stacks
