-- Compares what the command prints today with what a release printed.
local assert = require "luassert"
local dkjson = require "dkjson"
local pl_data = require "pl.data"
local pl_stringio = require "pl.stringio"

local answers = {}

-- These differ between runs, machines or builds, or are prose. They need only be there.
local MAY_VARY = {
  error = true,
  machine = true,
  programs = true,
  scratch_bytes = true,
  threads = true,
  utilisation = true,
  version = true,
  worklist_peak = true,
}

local function may_vary(name)
  return MAY_VARY[name] or tostring(name):find("_ns%f[.\0]")
end

-- Everything in `old` must be in `new`, which may have more fields, but no more rows.
local function assert_kept(old, new, path)
  if type(old) ~= "table" or old == dkjson.null then
    return assert.equal(old, new, path)
  end
  assert.is_table(new, path)
  assert.equal(#old, #new, "the length of " .. path)
  for name, value in pairs(old) do
    if may_vary(name) then
      assert.equal(type(value), type(new[name]), path .. "." .. name)
    else
      assert_kept(value, new[name], path .. "." .. name)
    end
  end
end

local function json_rows(text)
  local rows = {}
  for line in text:gmatch("[^\n]+") do
    rows[#rows + 1] = assert(dkjson.decode(line, 1, dkjson.null))
  end
  return rows
end

local function csv_rows(text)
  local config = { csv = true, no_convert = true }
  local data = assert(pl_data.read(pl_stringio.open(text), config))
  local rows = {}
  for i, cells in ipairs(data) do
    rows[i] = {}
    for column, name in ipairs(data.original_fieldnames) do
      rows[i][name] = cells[column] ~= "" and cells[column] or nil
    end
  end
  return rows
end

-- Both texts are JSON lines, or both are CSV.
function answers.assert_kept(old, new)
  local rows = old:match("^{") and json_rows or csv_rows
  assert.is_true(#rows(old) > 0)
  assert_kept(rows(old), rows(new), "rows")
end

return answers
