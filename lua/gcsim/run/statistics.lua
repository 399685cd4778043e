--- What repeated timings allow one to say. Timings are skewed and have outliers, so everything here
--- works on ranks and assumes no distribution.
local statistics = {}

local SIGNIFICANCE = 0.05
local MOST_ORDERINGS = 2 ^ 62 -- that an integer can count

---@param values number[]
---@return number[]
local function sorted(values)
  local copy = table.move(values, 1, #values, 1, {})
  table.sort(copy)
  return copy
end

--- The middle value; of two, the lower, so that it is always one that was measured.
---@generic T: number
---@param values T[]
---@return T
function statistics.median(values)
  return sorted(values)[(#values + 1) // 2]
end

---@param values number[]
---@return number lowest
---@return number highest
function statistics.range(values)
  return math.min(table.unpack(values)), math.max(table.unpack(values))
end

--- The range without the lowest and the highest tenth, or more repeats would only find wilder
--- outliers.
---@param values number[]
---@return number low
---@return number high
function statistics.usual_range(values)
  local ranked, trimmed = sorted(values), #values // 10
  return ranked[1 + trimmed], ranked[#ranked - trimmed]
end

--- Half of the usual range, as a fraction of the median.
---@param values number[]
---@return number
function statistics.spread(values)
  local low, high = statistics.usual_range(values)
  return (high - low) / 2 / math.max(statistics.median(values), 1)
end

--- The chance that a standard normal value is above `z`, by Laplace's continued fraction.
---@param z number At least 1.
---@return number
local function normal_tail(z)
  local fraction = z
  for term = 50, 1, -1 do
    fraction = z + term / fraction
  end
  return math.exp(-z * z / 2) / math.sqrt(2 * math.pi) / fraction
end

--- U is nearly normal, with thinner tails. Without the correction for its kurtosis, one more repeat
--- than the exact test can count would make the test less sensitive.
---@param u integer
---@param m integer
---@param n integer
---@return number
local function approximate_chance_of_u(u, m, n)
  local variance = m * n * (m + n + 1) / 12
  local kurtosis = -(m * m + n * n + m * n + m + n) / (10 * variance)
  local z = (m * n / 2 - u - 0.5) / math.sqrt(variance)
  return z < 1 and 1 or normal_tail(z - kurtosis / 24 * (z ^ 3 - 3 * z))
end

--- The chance that Mann and Whitney's U is at most `u`, for `m` and `n` values from one source.
---@param u integer
---@param m integer
---@param n integer
---@return number
local function chance_of_u(u, m, n)
  m, n = math.max(m, n), math.min(m, n)
  local total = 1.0
  for i = 1, n do
    total = total * (m + i) / i
  end
  if total > MOST_ORDERINGS and u > 0 then
    return approximate_chance_of_u(u, m, n)
  end
  -- orderings[k] is the coefficient of q^k in the product of (1 - q^(m+i)) / (1 - q^i).
  local orderings = { [0] = 1 }
  for i = 1, n do
    for k = u, m + i, -1 do
      orderings[k] = (orderings[k] or 0) - (orderings[k - m - i] or 0)
    end
    for k = i, u do
      orderings[k] = (orderings[k] or 0) + (orderings[k - i] or 0)
    end
  end
  local count = 0
  for k = 0, u do
    count = count + (orderings[k] or 0)
  end
  return count / total
end

--- Any candidate might have come out best, and any other might be called slower than it. Sharing
--- the 5% among all those pairs (Bonferroni) keeps the chance of one false alarm within it.
---@param chance number
---@param candidates integer
---@return boolean
local function significant(chance, candidates)
  return chance * math.max(candidates * (candidates - 1), 2) <= SIGNIFICANCE
end

--- Whether `times` are above `best` by more than noise: a one-sided Mann-Whitney test.
---@param times number[]
---@param best number[] The times of the candidate with the lowest median.
---@param candidates integer How many were compared, the best included.
---@return boolean
function statistics.is_slower(times, best, candidates)
  local upsets = 0 -- a tie counts as one, which errs towards noise
  for _, time in ipairs(times) do
    for _, rival in ipairs(best) do
      upsets = upsets + (time <= rival and 1 or 0)
    end
  end
  return significant(chance_of_u(upsets, #times, #best), candidates)
end

--- Whether `is_slower` can ever say yes for so many times on each side.
---@param m integer
---@param n integer
---@param candidates integer
---@return boolean
function statistics.can_tell(m, n, candidates)
  return significant(chance_of_u(0, m, n), candidates)
end

--- The fewest repeats with which it can.
---@param candidates integer
---@return integer
function statistics.repeats_needed(candidates)
  local repeats = 1
  while not statistics.can_tell(repeats, repeats, candidates) do
    repeats = repeats + 1
  end
  return repeats
end

return statistics
