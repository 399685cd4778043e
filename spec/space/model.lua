-- The rules of the address space, as plainly as they can be said: a list of the blocks in use, and
-- a walk over it for every question. It knows no graph. It is told which objects survive.
local model = {}
model.__index = model

local PAGE = 4096

local function up(size, unit)
  return (size + unit - 1) // unit * unit
end

function model.new(traits, options)
  local rule = traits.name == "copying" and "halves" or traits.moves and "bump" or options.allocator
  local fields = { rule = rule, size = options.heap_size, alignment = options.alignment }
  fields.blocks, fields.rover, fields.base = {}, 0, 0
  return setmetatable(fields, model)
end

function model:block_size(bytes)
  local size = up(math.max(bytes, 1), self.alignment)
  if self.rule == "size-classes" then
    return size > 2048 and up(size, PAGE) or PAGE // (PAGE // up(size, 16)) // 16 * 16
  end
  return self:is_large(size) and up(size, PAGE) or size
end

function model:is_large(size)
  return self.rule == "halves" and size > 8192
end

-- The gaps in [from, to) between the ranges that `range_of` makes of the blocks.
function model:gaps(from, to, range_of)
  local ranges, gaps = {}, {}
  for _, block in pairs(self.blocks) do
    ranges[#ranges + 1] = range_of(block)
  end
  table.sort(ranges, function(a, b)
    return a.at < b.at
  end)
  ranges[#ranges + 1] = { at = to, size = 0 }
  for _, range in ipairs(ranges) do
    gaps[#gaps + 1] = range.at > from and { at = from, size = range.at - from } or nil
    from = math.max(from, range.at + range.size)
  end
  return gaps
end

local function itself(block)
  return block
end

-- For long programs: until the next collection, the list of gaps is kept and not made anew.
function model:keep_gaps()
  self.kept_gaps = self:gaps(0, self.size, itself)
end

function model:shorten_kept_gap(at, size)
  for _, gap in ipairs(self.kept_gaps or {}) do
    if gap.at == at then
      gap.at, gap.size = at + size, gap.size - size
    end
  end
end

local function choose(gaps, size, is_better)
  local chosen
  for _, gap in ipairs(gaps) do
    if gap.size >= size and (not chosen or is_better and is_better(gap, chosen)) then
      chosen = gap
    end
  end
  return chosen and chosen.at
end

function model:find_in_pages(size)
  local used, lowest = {}, nil
  for _, block in pairs(self.blocks) do
    used[block.at] = true
  end
  for _, block in pairs(size <= 2048 and self.blocks or {}) do
    local page = block.at // PAGE * PAGE
    for cell = page, block.size == size and page + PAGE - size or -1, size do
      if not used[cell] then
        lowest = math.min(lowest or cell, cell)
        break
      end
    end
  end
  local pages = self:gaps(0, self.size // PAGE * PAGE, function(block)
    return { at = block.at // PAGE * PAGE, size = up(block.size, PAGE) }
  end)
  return lowest or choose(pages, size)
end

function model:find_at_top(size)
  local small, large = 0, 0
  for _, block in pairs(self.blocks) do
    if self:is_large(block.size) then
      large = large + block.size
    else
      small = small + block.size
    end
  end
  if not self:is_large(size) then
    return (self.rule == "halves" and 2 or 1) * (small + size) + large <= self.size
        and self.base + small
      or nil
  end
  local gaps = self:gaps(up(self.size, PAGE), math.maxinteger, itself)
  return 2 * small + large + size <= self.size and choose(gaps, size) or nil
end

-- Where a block of this size would go, or nil.
function model:find(size)
  if self.rule == "size-classes" then
    return self:find_in_pages(size)
  elseif self.rule == "bump" or self.rule == "halves" then
    return self:find_at_top(size)
  end
  local gaps = self.kept_gaps or self:gaps(0, self.size // self.alignment * self.alignment, itself)
  return choose(gaps, size, function(gap, chosen)
    if self.rule == "next-fit" then
      return chosen.at + chosen.size <= self.rover and gap.at + gap.size > self.rover
    end
    return self.rule == "best-fit" and gap.size < chosen.size
  end)
end

-- Places `count` objects with the ids from `first` on, or none. True if they fit.
function model:place(first, count, bytes)
  local size, rover = self:block_size(bytes), self.rover
  for id = first, first + count - 1 do
    local at = self:find(size)
    if not at then
      for placed = first, id do
        self.blocks[placed] = nil
      end
      self.rover = rover
      return false
    end
    self.blocks[id], self.rover = { at = at, size = size }, at + size
    self:shorten_kept_gap(at, size)
  end
  return true
end

-- `survivors` lists ids, in the order in which a copying collector reaches them.
function model:collect(survivors)
  local kept, moving = {}, {}
  for _, id in ipairs(survivors) do
    kept[id] = self.blocks[id]
    moving[#moving + 1] = not self:is_large(kept[id].size) and kept[id] or nil
  end
  self.blocks, self.kept_gaps = kept, nil
  if self.rule == "bump" then
    table.sort(moving, function(a, b)
      return a.at < b.at
    end)
  elseif self.rule == "halves" then
    self.base = self.base == 0 and self.size // 2 // self.alignment * self.alignment or 0
  else
    return
  end
  local at = self.base
  for _, block in ipairs(moving) do
    block.at, at = at, at + block.size
  end
end

function model:addresses()
  local addresses, occupied = {}, 0
  for id, block in pairs(self.blocks) do
    addresses[id], occupied = block.at, occupied + block.size
  end
  return addresses, occupied
end

return model
