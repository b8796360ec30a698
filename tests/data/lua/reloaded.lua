-- leak: hooks
-- Each reload of a plugin adds its hook again, which keeps the old plugin.
local load = loadstring or load
local host = { hooks = {}, plugins = {} }
local source = "local host, state = ... return function() return state, host end"

local function reload(name)
  local state = { name = name, options = {} } -- guilty
  for i = 1, 40 do state.options[i] = i end -- guilty
  host.plugins[name] = assert(load(source))(host, state) -- guilty
  host.hooks[#host.hooks + 1] = host.plugins[name] -- guilty
end

local syntax = {}
for i = 1, 12000 do syntax[i] = { pattern = "keyword" .. i } end

while os.clock() < tonumber(arg[1]) do
  reload "status"
  for i = 1, 1500 do syntax[i].pattern:upper() end
end
