local Session = { __name = "Session" }
cache = { sessions = {} }

local function serve(id)
  cache.sessions["token" .. id] = setmetatable({ user = "user" .. id }, Session)
  for _ = 1, 100 do
    string.format("reply to %d", id)
  end
end

local id = 0
while os.clock() < 2 do
  id = id + 1
  serve(id)
end
