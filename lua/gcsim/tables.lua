--- Small operations on Lua tables.
local tables = {}

--- The keys of `t` in a fixed order: those that `first` lists, then the rest by their text.
---@param t table
---@param first? any[]
---@return any[]
function tables.keys(t, first)
  local rank, keys = {}, {}
  for position, key in ipairs(first or {}) do
    rank[key] = position
  end
  for key in pairs(t) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    if rank[a] or rank[b] then
      return (rank[a] or math.huge) < (rank[b] or math.huge)
    end
    return tostring(a) < tostring(b)
  end)
  return keys
end

--- A new table with the entries of all the arguments; a later one wins.
---@param ... table
---@return table
function tables.merge(...)
  local merged = {}
  for _, t in ipairs { ... } do
    for key, value in pairs(t) do
      merged[key] = value
    end
  end
  return merged
end

--- Copies plain tables at every depth. A table with a metatable is an object, and is shared.
---@generic T
---@param value T
---@param copies? table The copies made so far, which keep cycles finite.
---@return T
function tables.deep_copy(value, copies)
  if type(value) ~= "table" or getmetatable(value) then
    return value
  end
  copies = copies or {}
  if not copies[value] then
    copies[value] = {}
    for key, item in pairs(value) do
      copies[value][key] = tables.deep_copy(item, copies)
    end
  end
  return copies[value]
end

---@generic T, U
---@param list T[]
---@param f fun(item: T): U? An item for which it returns nil is dropped.
---@return U[]
function tables.map(list, f)
  local mapped = {}
  for _, item in ipairs(list) do
    mapped[#mapped + 1] = f(item)
  end
  return mapped
end

--- The first item with each key.
---@generic T
---@param list T[]
---@param key_of? fun(item: T): any By default the item itself.
---@return T[]
function tables.unique(list, key_of)
  local seen = {}
  return tables.filter(list, function(item)
    local key = key_of and key_of(item) or item
    local is_first = not seen[key]
    seen[key] = true
    return is_first
  end)
end

--- Like `map`, but each value comes once, where it first appears.
---@generic T, U
---@param list T[]
---@param f fun(item: T): U?
---@return U[]
function tables.distinct(list, f)
  return tables.unique(tables.map(list, f))
end

--- Gathers the items that have the same key, in the order of their first coming.
---@generic T
---@param list T[]
---@param key_of fun(item: T): any
---@return T[][]
function tables.partition(list, key_of)
  local parts, by_key = {}, {}
  for _, item in ipairs(list) do
    local key = key_of(item)
    if not by_key[key] then
      by_key[key] = {}
      table.insert(parts, by_key[key])
    end
    table.insert(by_key[key], item)
  end
  return parts
end

--- A copy in the order of a number, in which equals keep their order.
---@generic T
---@param list T[]
---@param number_of fun(item: T): number
---@return T[]
function tables.sorted_by(list, number_of)
  local entries = {}
  for place, item in ipairs(list) do
    entries[place] = { item = item, number = number_of(item), place = place }
  end
  table.sort(entries, function(a, b)
    return a.number < b.number or a.number == b.number and a.place < b.place
  end)
  return tables.map(entries, function(entry)
    return entry.item
  end)
end

--- The items that pass a test.
---@generic T
---@param list T[]
---@param test fun(item: T): any
---@return T[]
function tables.filter(list, test)
  return tables.map(list, function(item)
    return test(item) and item or nil
  end)
end

--- Adds the items of `more` to the end of `list`, and returns that.
---@generic T
---@param list T[]
---@param more T[]
---@return T[]
function tables.append(list, more)
  return table.move(more, 1, #more, #list + 1, list)
end

--- A text that is equal for tables with the same entries, to use as a key.
---@param t table
---@return string
function tables.fingerprint(t)
  local entries = tables.map(tables.keys(t), function(key)
    return ("%s=%s"):format(key, t[key])
  end)
  return table.concat(entries, "\n")
end

---@param list any[]
---@param wanted any
---@return boolean
function tables.contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then
      return true
    end
  end
  return false
end

return tables
