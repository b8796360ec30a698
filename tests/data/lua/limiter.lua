-- leak: seen
-- A rate limiter counts by address and minute, and drops no old minute.
local Limiter = {}
local methods = { __index = Limiter }

function Limiter.new(most)
  return setmetatable({ most = most, seen = {} }, methods)
end

function Limiter:allows(address, minute)
  local key = address .. "@" .. minute -- guilty
  self.seen[key] = (self.seen[key] or 0) + 1 -- guilty
  return self.seen[key] <= self.most
end

local function serve()
  local limiter, pages = Limiter.new(5), {}
  for i = 1, 300 do pages[i] = ("page %d "):format(i):rep(400) end
  local request = 0
  while os.clock() < tonumber(arg[1]) do
    request = request + 1
    if limiter:allows("10.0.0." .. request % 200, math.floor(request / 400)) then
      pages.last = pages[request % 300 + 1]:gsub("page", "leaf", 100)
    end
  end
end

serve()
