--- The locale belongs to the whole process. If a user's code left it changed, later runs would
--- differ from the first, and 1.5 would be written as 1,5.
local locale = {}

local setlocale = os.setlocale

local Kept = {
  __close = function(kept)
    setlocale(kept.name)
  end,
}

--- For a variable that is `<close>`: it puts back the present locale.
---@return table
function locale.keep()
  return setmetatable({ name = setlocale() }, Kept)
end

return locale
