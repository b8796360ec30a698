-- leak: loaded
-- Each request's handler is loaded as a module under a new name.
local routes = {}
for n = 1, 5000 do routes["/page/" .. n] = { n } end

local function handler_for(id)
  local name = "handlers.tmp" .. id
  local module = { route = routes["/page/" .. id % 5000 + 1], headers = { "a", "b" } } -- guilty
  package.loaded[name] = module -- guilty
  return require(name)
end

local id, seconds = 0, tonumber(arg[1])
while os.clock() < seconds do
  id = id + 1
  handler_for(id)
  for i = 1, 150 do string.rep("x", i) end
end
