--- The text of each of the user's files that a page may have to show a line of.
local failure = require "gcsim.failure"
local scripts = require "gcsim.run.script"
local tables = require "gcsim.tables"

--- The files whose lines were running at some step.
---@param recording gcsim.Recording
---@return string[]
local function files_run(recording)
  local places = tables.map(recording.timeline.steps, function(step)
    return step.place
  end)
  for _, entry in ipairs(recording.entries) do
    tables.append(places, entry.places)
  end
  return tables.distinct(places, function(place)
    return place:match("^(.*):%d+$")
  end)
end

---@param recordings gcsim.Recording[]
---@param given gcsim.Script[] The scenario, and each strategy and collector that is a file.
---@return { name: string, text: string }[]
return function(recordings, given)
  local sources, is_listed = {}, {}
  local function add(script)
    if not is_listed[script.name] then
      is_listed[script.name] = true
      table.insert(sources, { name = script.name, text = script.text })
    end
    for _, name in ipairs(tables.keys(script.modules)) do
      add(script.modules[name])
    end
  end
  for _, script in ipairs(given) do
    add(script)
  end
  for _, recording in ipairs(recordings) do
    for _, file in ipairs(files_run(recording)) do -- such as one that `dofile` has loaded
      if not is_listed[file] and scripts.is_path(file) then
        local is_read, script = failure.pcall(scripts.read, file)
        if is_read then
          add(script)
        end
      end
    end
  end
  return sources
end
