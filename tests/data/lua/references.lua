-- leak: callbacks
-- A binding takes a reference for each timer, and frees it only if that fires.
local registry = debug.getregistry()
registry.callbacks = {}
local last = 0

local function start_timer(callback)
  last = last + 1
  registry.callbacks[last] = callback -- guilty
  return last
end

local function fire(timer)
  registry.callbacks[timer]()
  registry.callbacks[timer] = nil
end

local dictionary = {}
for i = 1, 25000 do dictionary[i] = "word" .. i end

local function complete(prefix)
  local matches = {}
  for i = 1, 300 do
    if dictionary[i]:find(prefix, 1, true) then matches[#matches + 1] = i end
  end
  return matches
end

while os.clock() < tonumber(arg[1]) do
  local matches = complete("word" .. last % 9 + 1 .. "0")
  local context = { shown = false, matches = #matches, typed = last, mode = "i" } -- guilty
  local timer = start_timer(function() context.shown = true end) -- guilty
  if timer % 4 == 0 then fire(timer) end
end
