--- Users' text, made fit for a file or a terminal.
local text = {}

-- The patterns here name their bytes, since what `%c` and `%s` match depends on the locale.
local REPLACEMENT = "\u{FFFD}"

--- The characters that take other than one column, by their first, their last and their width.
local WIDTHS = {
  { 0x0300, 0x036F, 0 }, -- combining accents
  { 0x1100, 0x115F, 2 }, -- Hangul's initial consonants
  { 0x200B, 0x200F, 0 }, -- joiners
  { 0x2E80, 0xA4CF, 2 }, -- Chinese and Japanese
  { 0xAC00, 0xD7A3, 2 }, -- Hangul
  { 0xF900, 0xFAFF, 2 },
  { 0xFE00, 0xFE0F, 0 }, -- variation selectors
  { 0xFE30, 0xFE6F, 2 },
  { 0xFF00, 0xFF60, 2 }, -- full-width forms
  { 0x1F300, 0x1FAFF, 2 }, -- emoji
  { 0x20000, 0x3FFFD, 2 },
}

--- Replaces each byte that is not part of valid UTF-8.
---@param bytes string
---@return string
function text.utf8(bytes)
  local parts, from = {}, 1
  while true do
    local _, invalid = utf8.len(bytes, from)
    if not invalid then
      return table.concat(parts) .. bytes:sub(from)
    end
    parts[#parts + 1] = bytes:sub(from, invalid - 1) .. REPLACEMENT
    from = invalid + 1
  end
end

--- One line with no control characters, which would break a table or steer the terminal, and none
--- of Unicode's noncharacters, such as U+FFFF, which XML and HTML forbid.
---@param bytes string
---@return string
function text.line(bytes)
  local line = text.utf8(bytes):gsub("\xC2[\x80-\x9F]", "\n"):gsub("[\0-\31\127]+", " ")
  line = line:gsub("[\xEF-\xF4][\x80-\xBF]+", function(character)
    local code = utf8.codepoint(character)
    return (code & 0xFFFE == 0xFFFE or code >= 0xFDD0 and code <= 0xFDEF) and REPLACEMENT
  end)
  return line
end

--- The same for text of several lines, which keeps its line breaks and tabs.
---@param bytes string
---@return string
function text.lines(bytes)
  return (bytes:gsub("[^\n\t]+", text.line))
end

---@param code integer
---@return integer
local function width_of(code)
  for _, range in ipairs(WIDTHS) do
    if code <= range[2] then
      return code >= range[1] and range[3] or 1
    end
  end
  return 1
end

--- The columns that a line takes in a terminal.
---@param line string Valid UTF-8.
---@return integer
function text.columns(line)
  local width = 0
  for _, code in utf8.codes(line) do
    width = width + width_of(code)
  end
  return width
end

---@param line string Valid UTF-8.
---@return integer characters
function text.width(line)
  return utf8.len(line) --[[@as integer]]
end

--- As much of a line's start as fits in `width` columns, with an ellipsis if that is not all.
---@param line string Valid UTF-8.
---@param width integer
---@return string
function text.shorten(line, width)
  local used, kept = 0, 0
  for position, code in utf8.codes(line) do
    kept = used < width and position - 1 or kept
    used = used + width_of(code)
    if used > width then
      return line:sub(1, kept) .. "…"
    end
  end
  return line
end

--- The same for a place such as "/long/path/app.lua:12", whose end says most.
---@param place string Valid UTF-8.
---@param width integer
---@return string
function text.shorten_place(place, width)
  if text.width(place) <= width then
    return place
  end
  local ending = place:sub(utf8.offset(place, 1 - width))
  return "…" .. (ending:match("/.*") or ending)
end

return text
