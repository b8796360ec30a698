-- healthy
-- Connections come and go as coroutines, and modules are set up on first use.
local server = { connections = {}, codecs = {} }

local function codec(name)
  if not server.codecs[name] then
    local entries = {}
    for i = 1, 4000 do entries[i] = name .. i end
    server.codecs[name] = entries
  end
  return server.codecs[name]
end

local function serve(kind)
  local received = {}
  for i = 1, math.random(30) do
    received[i] = codec("codec" .. kind)[i]:rep(8)
    coroutine.yield()
  end
  return received
end

math.randomseed(2)
while os.clock() < tonumber(arg[1]) do
  for slot = 1, 400 do
    local connection = server.connections[slot]
    if not connection or coroutine.status(connection) == "dead" then
      connection = coroutine.create(serve)
      server.connections[slot] = connection
    end
    assert(coroutine.resume(connection, math.random(6)))
  end
end
