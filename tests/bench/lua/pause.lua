-- Usage: pause.lua OBJECTS SECONDS OPTIONS
-- Plants a heap, starts to record, runs frames as a game does, and prints the
-- longest, then the time of a census that is asked for, in seconds of wall time.
local objects, seconds, options = tonumber(arg[1]), tonumber(arg[2]), arg[3]
local OBJECTS_FOR_SESSION = 8

local heapcensus = require("heapcensus")
local clock = require("clock")
assert(heapcensus.start(options))
local heap = require("heap")(objects // OBJECTS_FOR_SESSION)
collectgarbage("incremental")
heapcensus.census()
heapcensus.marker("playing")

local longest, before = 0, clock()
local stop = before + seconds
while before < stop do
  local session = heap.sessions["token" .. math.random(#heap.events)]
  session.history[3] = "page" .. before
  for _ = 1, 20000 do
    session.touch()
  end
  local now = clock()
  longest, before = math.max(longest, now - before), now
end
heapcensus.marker("played")
heapcensus.census()
print(longest, clock() - before)
