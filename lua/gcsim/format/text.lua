--- Users' text, made fit for a file or a terminal.
local text = {}

-- The patterns here name their bytes, since what `%c` and `%s` match depends on the locale.
local REPLACEMENT = "\u{FFFD}"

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

---@param line string Valid UTF-8.
---@return integer characters
function text.width(line)
  return utf8.len(line) --[[@as integer]]
end

--- At most `width` characters of a line's start, with an ellipsis if that is not all.
---@param line string Valid UTF-8.
---@param width integer
---@return string
function text.shorten(line, width)
  return text.width(line) <= width and line or line:sub(1, utf8.offset(line, width) - 1) .. "…"
end

--- The same for a place such as "/long/path/app.lua:12", whose end says most.
---@param place string Valid UTF-8.
---@param width integer
---@return string
function text.shorten_place(place, width)
  if text.width(place) <= width then
    return place
  end
  local ending = place:sub((utf8.offset(place, 1 - width)))
  return "…" .. (ending:match("/.*") or ending)
end

return text
