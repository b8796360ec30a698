-- leak: unacked
-- A session keeps each stanza until it is acknowledged, and one client never does.
local Session = {}
Session.__index = Session

function Session.new(jid)
  return setmetatable({ jid = jid, unacked = {}, roster = {} }, Session)
end

function Session:send(stanza)
  table.insert(self.unacked, stanza) -- guilty
end

function Session:ack() self.unacked = {} end

local function stanza(id)
  return { name = "message", attr = { id = "m" .. id }, ("body "):rep(4) .. id } -- guilty
end

local hosts = { ["example.org"] = { sessions = {} } }
local sessions = hosts["example.org"].sessions
for n = 1, 50 do
  local session = Session.new("user" .. n)
  for contact = 1, 300 do session.roster["c" .. contact .. "@" .. n] = { sub = "both" } end
  sessions[n] = session
end

local id, seconds = 0, tonumber(arg[1])
while os.clock() < seconds do
  id = id + 1
  local session = sessions[id % 50 + 1]
  session:send(stanza(id)) -- guilty
  if id % 50 ~= 7 and #session.unacked > 5 then session:ack() end
  for i = 1, 10 do string.format("%d %d", id, i) end
end
