-- Runs the examples of a Markdown page in the current folder: lua5.4 run_page.lua PAGE
--
-- The page becomes one Lua chunk with the page's line numbers, so its Lua blocks share their local
-- variables and an error names the page's line.
--
-- A `lua` block is run, and what a line prints must match the text after its arrow, apart from
-- white space. One that starts with the comment NAME.lua, or a `c` block with NAME.c, is saved
-- under that name instead. In a `console` block each line that starts with `$ ` is run, and must
-- exit 0, or N if it ends with `# exits N`. Other blocks are passed over.
local path = ...

local function read_blocks()
  local blocks, block, number = {}, nil, 0
  for line in io.lines(path) do
    number = number + 1
    local indent, language = line:match("^(%s*)```(%S*)")
    if indent and block then
      block = nil
    elseif indent then
      block = { language = language, fence = number, indent = #indent }
      blocks[#blocks + 1] = block
    elseif block then
      block[#block + 1] = line:sub(block.indent + 1)
    end
  end
  assert(not block, path .. " ends inside a block")
  return blocks, number
end

local blocks, length = read_blocks()
local chunk, expected, printed, actions = {}, {}, {}, {}
for number = 1, length do
  chunk[number] = ""
end

local function act_at(number, action)
  actions[number] = action
  chunk[number] = (";PAGE_ACTIONS[%d]();"):format(number)
end

local function add_file(block, name)
  act_at(block.fence, function()
    local file <close> = assert(io.open(name, "w"))
    assert(file:write(table.concat(block, "\n"), "\n"))
  end)
end

local function add_lua(block)
  local last_code
  for i, line in ipairs(block) do
    chunk[block.fence + i] = line
    last_code = line:match("^%s*%-%-") and last_code or block.fence + i
    local text = line:match("%-%->(.*)")
    if text then
      expected[last_code] = (expected[last_code] or "") .. " " .. text
    end
  end
  -- Nothing may follow a `return`, so a block that ends with one runs as a function.
  if not load(table.concat(block, "\n") .. "\ndo end") then
    chunk[block.fence], chunk[block.fence + #block + 1] = ";(function()", "end)();"
  end
end

local function add_console(block)
  for i, line in ipairs(block) do
    local command, last = line:match("^%$ (.*)"), i
    while command and command:match("\\$") do
      last = last + 1
      command = command .. "\n" .. block[last]
    end
    if command then
      act_at(block.fence + i, function()
        local wanted = tonumber(command:match("# exits (%d+)$")) or 0
        local _, how, status = os.execute(command)
        if how ~= "exit" or status ~= wanted then
          error(("`%s` ended with %s %d"):format(command, how, status), 2)
        end
      end)
    end
  end
end

for _, block in ipairs(blocks) do
  local heading = block[1] or ""
  local name = block.language == "lua" and heading:match("^%-%- (%S+%.lua)$")
    or block.language == "c" and heading:match("^/%* (%S+%.[ch]) %*/$")
  if name then
    add_file(block, name)
  elseif block.language == "lua" then
    add_lua(block)
  elseif block.language == "console" then
    add_console(block)
  end
end

local globals = setmetatable({ PAGE_ACTIONS = actions }, { __index = _G })

function globals.print(...)
  local number = debug.getinfo(2, "l").currentline
  for i = 1, select("#", ...) do
    printed[number] = (printed[number] or "") .. " " .. tostring((select(i, ...)))
  end
end

assert(load(table.concat(chunk, "\n"), "@" .. path, "t", globals))()

local function words(text)
  return (text or ""):gsub("%s+", " "):match("^ ?(.-) ?$")
end

for number, text in pairs(expected) do
  if words(printed[number]) ~= words(text) then
    error(
      ("%s:%d: printed '%s', not '%s'"):format(path, number, words(printed[number]), words(text)),
      0
    )
  end
end
