-- leak: jobs
-- A queue moves its first index on, and leaves the old entries in place.
local Queue = {}
Queue.__index = Queue
local function new_queue() return setmetatable({ first = 1, last = 0 }, Queue) end

function Queue:push(value)
  self.last = self.last + 1
  self[self.last] = value -- guilty
end

function Queue:pop()
  self.first = self.first + 1
  return self[self.first - 1]
end

App = { jobs = new_queue(), words = {} }
for n = 1, 40000 do App.words[n] = "word" .. n end

local seconds = tonumber(arg[1])
while os.clock() < seconds do
  App.jobs:push({ text = App.words[App.jobs.last % 40000 + 1], tries = 0 }) -- guilty
  local job = App.jobs:pop()
  for _ = 1, 120 do job.text:upper() end
end
