-- leak: results
-- A memoizer is handed a key that never repeats. The one beside it is healthy.
local function memoize(compute)
  local results = {}
  return function(key)
    if results[key] == nil then
      results[key] = compute(key) -- guilty
    end
    return results[key]
  end
end

local router = {}
router.parse = memoize(function(url)
  return { path = url:match "^[^?]*", query = url:match "%?(.*)" } -- guilty
end)
router.template = memoize(function(name) return ("<p>" .. name .. "</p>"):rep(500) end)
package.loaded.router = router

local count = 0
while os.clock() < tonumber(arg[1]) do
  count = count + 1
  local request = router.parse("/item?nonce=" .. count) -- guilty
  router.template("page" .. count % 100):gsub("<p>", request.path)
end
