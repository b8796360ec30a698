-- leak: waiting
-- One request in three waits for a reply that never comes, and has no timeout.
local scheduler = { ready = {}, waiting = {} }

local function await(id)
  scheduler.waiting[id] = coroutine.running() -- guilty
  return coroutine.yield()
end

local function reply(id, value)
  local task = scheduler.waiting[id]
  scheduler.waiting[id] = nil
  assert(coroutine.resume(task, value))
end

local zones = {}
for i = 1, 30000 do zones["zone" .. i] = i end

local function handle(id)
  local headers = { host = "example", id = id }
  return await(id), headers
end

local id = 0
while os.clock() < tonumber(arg[1]) do
  id = id + 1
  local task = coroutine.create(handle) -- guilty
  assert(coroutine.resume(task, id)) -- guilty
  if id % 3 > 0 then reply(id, zones["zone" .. id % 30000 + 1]) end
  for i = 1, 100 do scheduler.ready[i] = ("%d"):format(i + id) end
end
