--- What one pane shows: a state, and the steps that change it. A step is a few sentences and the
--- entries of the state that it sets, so a page grows with what happens and not with the heap.
local timelines = {}

--- The state is these tables. An object goes by its id, nil is 0, and a slot's key is "ID.SLOT".
local FIELDS = {
  "colour", -- of each object in the picture: white, grey, black or freed
  "label",
  "address",
  "former", -- the address that an object has just left
  "count", -- of references
  "note", -- garbage, overflow, or wrong for the object that an error names
  "old",
  "age", -- the collections that a young object has survived
  "finalizer",
  "slot", -- its target
  "reversed", -- the target that a marker has overwritten
  "faulty", -- the slots that an error is about; under "root", the object that such a root holds
  "remembered", -- slots in the remembered set
  "stack", -- the VM's, from the bottom
  "root", -- the others, by position
  "root_name",
  "work", -- the worklist, under rising keys
  "fetched", -- likewise, what has left it and is being prefetched
  "block", -- by its number, in a space that has them: used or sparse. The rest are clean.
  "line", -- likewise, those that are marked
  "word", -- from here on, for a collector written in Lua: each word's value that is not 0
  "root_word", -- the root that it stands for
  "first_word", -- of each object
  "left_word", -- the object that has moved away from it in this pause
  "word_count",
  "slot_count",
  "status", -- ended, failed, paused, phase, minor, the bytes wanted, and about the worklist
}

local LONGEST_LIST = 6

timelines.WORD_BYTES = 8 -- and those of a cell

--- The core's names for the roots that are not the program's own.
timelines.OPERAND, timelines.FINALIZER = "(operand)", "(finalizer)"

---@class gcsim.Shape What never changes about an object.
---@field kind string
---@field value? string
---@field slots string[] Their names.
---@field bytes integer Of its block in memory.

---@class gcsim.Step
---@field sentences any[][] Each is the index of a template, and its arguments.
---@field changes any[] Three entries for each: the index of a field's name, a key and a value.
---@field slots string[] Those that it points out.
---@field events gcsim.Event[] Those that it tells.
---@field is_error? boolean
---@field place? string The line that it ran of a collector written in Lua.
---@field raised_at? string The line that its error names.
---@field range? { how: string, first: integer, count: integer } Words or bytes to point out.

---@class gcsim.Timeline
---@field shapes table<integer, gcsim.Shape>
---@field state table<string, table>
---@field steps gcsim.Step[]
---@field step gcsim.Step The one being made.
---@field phrases string[] Templates and names of fields, which steps give by their index.
---@field phrase_index table<string, integer>
local Timeline = {}
Timeline.__index = Timeline

---@return gcsim.Step
local function new_step()
  return { sentences = {}, changes = {}, slots = {}, events = {} }
end

---@return table<string, table>
local function new_state()
  local state = {}
  for _, field in ipairs(FIELDS) do
    state[field] = {}
  end
  return state
end

---@return gcsim.Timeline
function timelines.new()
  local timeline = { shapes = {}, state = new_state(), steps = {}, step = new_step() }
  timeline.phrases, timeline.phrase_index = {}, {}
  return setmetatable(timeline, Timeline)
end

--- The keys of a field in order, so that one run always gives the same page.
---@param field table
---@return any[]
function timelines.keys(field)
  local keys = {}
  for key in pairs(field) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

--- What a sentence calls a root.
---@param via string|integer Its name, or its place on the stack.
---@return string
function timelines.root_phrase(via)
  return math.type(via) and "the VM’s stack"
    or via == timelines.OPERAND and "the call under way"
    or via == timelines.FINALIZER and "a finalizer that waits to run"
    or ("the root ‘%s’"):format(via)
end

---@param id integer
---@param slot integer
---@return string
function timelines.slot_key(id, slot)
  return id .. "." .. slot
end

---@param phrase string
---@return integer index From 0, for the page's script.
function Timeline:intern(phrase)
  if not self.phrase_index[phrase] then
    self.phrase_index[phrase] = #self.phrases
    table.insert(self.phrases, phrase)
  end
  return self.phrase_index[phrase]
end

---@param field string
---@param key integer|string
---@param value any Nil or false removes the entry.
function Timeline:set(field, key, value)
  if self.state[field][key] ~= (value or nil) then
    self.state[field][key] = value or nil
    local changes = self.step.changes
    table.move({ self:intern(field), key, value or false }, 1, 3, #changes + 1, changes)
  end
end

---@param field string
function Timeline:clear(field)
  for _, key in ipairs(timelines.keys(self.state[field])) do
    self:set(field, key, nil)
  end
end

--- Makes a field hold just this list.
---@param field string
---@param list any[]
function Timeline:assign(field, list)
  for position = 1, math.max(#list, #self.state[field]) do
    self:set(field, position, list[position])
  end
end

---@param field string A list.
---@param value any
function Timeline:append(field, value)
  local keys = timelines.keys(self.state[field])
  self:set(field, (keys[#keys] or 0) + 1, value)
end

--- Takes an object off a list: its latest entry, if there are several.
---@param field "work"|"fetched"
---@param id integer
function Timeline:remove(field, id)
  local latest = 0
  for key, held in pairs(self.state[field]) do
    latest = held == id and math.max(key, latest) or latest
  end
  self:set(field, latest, nil)
end

---@param worklist? { name: string, kind: string } Nil for a Lua strategy's, which is out of sight.
function Timeline:use_worklist(worklist)
  self:set("status", "worklist", worklist and worklist.name)
  self:set("status", "worklist_kind", worklist and worklist.kind)
end

--- The objects that are not freed, or those of one colour.
---@param colour? string
---@return integer[]
function Timeline:objects(colour)
  local ids = {}
  for _, id in ipairs(timelines.keys(self.state.colour)) do
    local own = self.state.colour[id]
    ids[#ids + 1] = (own == colour or not colour and own ~= "freed") and id or nil
  end
  return ids
end

--- What an object's slots hold now.
---@param id integer
---@return integer[]
function Timeline:targets(id)
  local targets = {}
  for slot in ipairs(self.shapes[id].slots) do
    targets[slot] = self.state.slot[timelines.slot_key(id, slot)] or 0
  end
  return targets
end

---@param id integer
---@return boolean
function Timeline:is_weak(id)
  local kind = self.shapes[id].kind
  return kind == "weak" or kind == "ephemeron"
end

---@param id integer
---@return integer[]
function Timeline:strong_targets(id)
  return self:is_weak(id) and {} or self:targets(id)
end

--- The object that covers a word of a collector written in Lua, and how far into it the word lies.
---@param address integer
---@return integer? id
---@return integer? offset
function Timeline:owner_of_word(address)
  for id, first in pairs(self.state.first_word) do
    if address >= first and address < first + self.state.word_count[id] then
      return id, address - first
    end
  end
end

---@param ids integer[]
---@param colour string
function Timeline:paint(ids, colour)
  for _, id in ipairs(ids) do
    self:set("colour", id, colour)
  end
end

---@param id integer
---@param address integer
function Timeline:move(id, address)
  self:set("former", id, self.state.address[id])
  self:set("address", id, address)
end

--- It stays in the picture, struck out, until `remove_freed`.
---@param id integer
function Timeline:free(id)
  self:set("colour", id, "freed")
  for _, field in ipairs { "note", "count", "old", "age", "finalizer" } do
    self:set(field, id, nil)
  end
  for slot in ipairs(self.shapes[id].slots) do
    self:set("slot", timelines.slot_key(id, slot), nil)
  end
end

--- Takes the freed objects out of the picture.
function Timeline:remove_freed()
  for _, id in ipairs(self:objects("freed")) do
    self:set("colour", id, nil)
    self:set("address", id, nil)
  end
  self:clear("former")
end

--- Points out a slot in this step, and returns what a sentence calls it.
---@param id integer
---@param slot integer
---@return string
function Timeline:point_at(id, slot)
  table.insert(self.step.slots, timelines.slot_key(id, slot))
  local name = self.shapes[id].slots[slot]
  return name == tostring(slot) and "slot " .. name or ("the %s slot"):format(name)
end

---@param how "read"|"written"|"wrong"
---@param first integer
---@param count integer
function Timeline:point_at_range(how, first, count)
  self.step.range = { how = how, first = first, count = count }
end

--- A long path loses its middle, and another list its end.
---@param ids { [integer]: integer, path?: boolean }
---@param sentence any[] Gets the arguments.
---@return string template
local function list_template(ids, sentence)
  local shown = #ids > LONGEST_LIST and LONGEST_LIST - 1 or #ids
  table.move(ids, 1, shown, #sentence + 1, sentence)
  if ids.path and shown < #ids then
    table.insert(sentence, ids[#ids])
    return ("@ → "):rep(shown) .. "… → @"
  elseif ids.path then
    return ("@"):rep(shown, " → ")
  elseif shown < #ids then
    table.insert(sentence, #ids - shown)
    return ("@"):rep(shown, ", ") .. " and $ more"
  end
  return shown == 1 and "@" or ("@"):rep(shown - 1, ", ") .. " and @"
end

--- Adds a sentence to this step. Each `@` stands for an object or a list of them, and each `$` for
--- text. `[one|many]` agrees with the list or number before it.
---@param template string Never users' text.
---@param ... any
function Timeline:say(template, ...)
  local arguments, sentence, taken, plural = { ... }, { 0 }, 0, false
  template = template:gsub("([@$])([^@$]*)", function(sign, rest)
    taken = taken + 1
    local argument = arguments[taken]
    if type(argument) == "table" then
      sign, plural = list_template(argument, sentence), #argument > 1
    else
      table.insert(sentence, argument)
      plural = sign == "$" and argument ~= 1
    end
    return sign .. rest:gsub("%[(.-)|(.-)%]", plural and "%2" or "%1")
  end)
  sentence[1] = self:intern(template)
  table.insert(self.step.sentences, sentence)
end

---@return boolean
function Timeline:has_spoken()
  return self.step.sentences[1] ~= nil
end

--- Ends the step, if anything was said. Otherwise its changes wait for the next one.
function Timeline:end_step()
  if self:has_spoken() then
    table.insert(self.steps, self.step)
    self.step = new_step()
  end
end

--- Gives this step's changes to the one before, for what deserves no step of its own.
--- An error stays as it was shown, so after one they wait for the next.
function Timeline:add_to_last_step()
  if self.steps[#self.steps].is_error then
    return
  end
  local changes, earlier = self.step.changes, self.steps[#self.steps].changes
  table.move(changes, 1, #changes, #earlier + 1, earlier)
  self.step.changes = {}
end

--- Iterates over the steps, with the state after each and the fields that it changed.
---@return fun(): gcsim.Step, table<string, table>, table<string, true>
function Timeline:play()
  local state = new_state()
  return coroutine.wrap(function()
    for _, step in ipairs(self.steps) do
      local changes, changed = step.changes, {}
      for at = 1, #changes, 3 do
        local field = self.phrases[changes[at] + 1]
        state[field][changes[at + 1]], changed[field] = changes[at + 2] or nil, true
      end
      coroutine.yield(step, state, changed)
    end
  end)
end

--- A step's sentences, with each object as its id and its label.
---@param step gcsim.Step
---@param labels table<integer, string>
---@return string
function Timeline:text(step, labels)
  local parts = {}
  for index, sentence in ipairs(step.sentences) do
    local taken = 1
    parts[index] = self.phrases[sentence[1] + 1]:gsub("[@$]", function(sign)
      taken = taken + 1
      local value = sentence[taken]
      return sign == "$" and tostring(value)
        or value == 0 and "nil"
        or labels[value] and ("#%d ‘%s’"):format(value, labels[value])
        or "#" .. value
    end)
  end
  return table.concat(parts, " ")
end

return timelines
