--- Words in a command line.
local text = require "gcsim.format.text"

local shell = {}

--- A word that cannot be printed as it is gets escapes, so that the command still works.
---@param word string
---@return string
function shell.quote(word)
  if text.line(word) ~= word then
    return ("$'%s'"):format(word:gsub("[^%w_./ -]", function(byte)
      return ("\\%03o"):format(byte:byte())
    end))
  end
  return word:find("^[%w_./,=:+-]+$") and word or "'" .. word:gsub("'", [['\'']]) .. "'"
end

return shell
