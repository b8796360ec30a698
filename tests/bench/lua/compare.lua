-- Usage: compare.lua SESSIONS on|off OUT
-- Prints the peer's count of objects, then the least CPU seconds of a full
-- collection, of the peer's walk and of the adapter's.
local heapcensus = require("heapcensus")
local walk = require("walker")
local sessions, holders, out = ...

local ROUNDS = 5

rawset(_G, "application", require("heap")(tonumber(sessions)))
assert(heapcensus.start(("periodic=off,holders=%s,out=%s"):format(holders, out)))

local objects
local function peer()
  objects = 0
  for _, row in pairs((walk(holders == "on"))) do
    objects = objects + row.objects
  end
end

local function adapter()
  assert(heapcensus.census())
end

-- With the collector stopped, the adapter does not collect before it walks, and
-- the peer does not pay for its garbage.
collectgarbage("stop")
local contenders, best = { collectgarbage, peer, adapter }, {}
for _ = 1, ROUNDS do
  for i, contender in ipairs(contenders) do
    collectgarbage()
    local start = os.clock()
    contender()
    best[i] = math.min(best[i] or math.huge, os.clock() - start)
  end
end
print(objects, table.unpack(best))
