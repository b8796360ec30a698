-- Plants a heap like an application's, and returns it: named records in a map,
-- each with an array, strings and a closure, and a list of plain tables.
local Session = { __name = "Session" }

local function new_session(id)
  local session = setmetatable({ id = id, user = "user" .. id, hits = 0 }, Session)
  session.history = { id, id + 1, "page" .. id }
  function session.touch()
    session.hits = session.hits + 1
  end
  return session
end

return function(count)
  local heap = { sessions = {}, events = {} }
  for id = 1, count do
    heap.sessions["token" .. id] = new_session(id)
    heap.events[id] = { time = id, place = { x = id, y = -id } }
  end
  return heap
end
