-- leak: latencies
-- A worker, which is a coroutine, keeps every timing for a mean. They are numbers.
local routes = {}
for i = 1, 10000 do routes["/path/" .. i] = { hits = 0 } end

local worker = coroutine.wrap(function()
  local latencies = {}
  while true do
    local route = routes[coroutine.yield()]
    route.hits = route.hits + 1
    latencies[#latencies + 1] = os.clock() -- guilty
  end
end)
worker()

local request = 0
while os.clock() < tonumber(arg[1]) do
  request = request + 1
  local headers = { path = "/path/" .. request % 10000 + 1, accept = { "text" } }
  routes.last = headers
  worker(headers.path)
end
