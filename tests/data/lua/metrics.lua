-- leak: series
-- A metric has a label for each user. It starts only once the cache is warm.
local metrics = { series = {} }
local cache = { entries = {}, size = 400 }
package.loaded["app.metrics"], package.loaded["app.cache"] = metrics, cache

function metrics.observe(labels, value)
  local histogram = metrics.series[labels]
  if not histogram then
    histogram = { 0, 0, 0, 0, 0, 0, 0, 0, sum = 0 } -- guilty
    metrics.series[labels] = histogram -- guilty
  end
  histogram.sum = histogram.sum + value
end

local function render(id)
  local parts = {}
  for i = 1, 80 do parts[i] = "<li>" .. id + i end
  return table.concat(parts)
end

local id, seconds = 0, tonumber(arg[1])
while os.clock() < seconds do
  id = id + 1
  cache.entries[id % cache.size] = render(id)
  local user = os.clock() > seconds / 3 and id or id % 10
  metrics.observe("route=/home,user=" .. user, 1)
end
