-- Results with chosen times, and ways to read a page without a browser.
local gcsim = require "gcsim"
local json = require "gcsim.format.json"
local tables = require "gcsim.tables"

local fixtures = {}

local real = gcsim.run("article", { strategy = "stack" }, { garbage = 2000 })
real.taped = false

-- A result whose every time, in its nth repeat, is `times[n]` milliseconds. Each strategy has a
-- worklist of its own, as it would in a real run.
function fixtures.result(options, times, fields)
  local result = tables.merge(tables.deep_copy(real), fields or {})
  result.options = tables.merge(real.options, options)
  result.stats.worklist_peak = result.options.strategy:byte()
  result.samples = tables.map(times, function(ms)
    local sample = {}
    for name in pairs(real.samples[1]) do
      sample[name] = ms * 1000000
    end
    return sample
  end)
  return result
end

function fixtures.failed(options, reason)
  local result = fixtures.result(options, {}, { error = reason })
  result.stats, result.samples, result.timeline, result.utilisation = nil, nil, nil, nil
  return result
end

function fixtures.lines(...)
  return table.concat(tables.map({ ... }, json.encode), "\n") .. "\n"
end

-- The text of each element of this name.
function fixtures.texts(html, name)
  local texts = {}
  for content in html:gmatch(("<%s%%f[ >][^>]*>(.-)</%s>"):format(name, name)) do
    texts[#texts + 1] = content:gsub("<.->", "")
  end
  return texts
end

function fixtures.figure(html, class)
  return html:match('<figure class="' .. class:gsub("%p", "%%%0") .. '[ "].-</figure>')
end

return fixtures
