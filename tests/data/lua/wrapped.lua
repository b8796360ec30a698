-- leak: on_draw
-- A mod wraps the game's callback each time that a level loads.
local game = { on_draw = function() end, levels = {} }
for i = 1, 8000 do game.levels[i] = { name = "level " .. i, seed = i } end

local function install_overlay(level)
  local previous = game.on_draw
  local overlay = { level = level, x = 0, y = 0, alpha = 1 } -- guilty
  game.on_draw = function(quick) -- guilty
    overlay.alpha = 0
    if not quick then return previous() end
  end
end

local function generate(level)
  local rooms = {}
  for i = 1, 200 do rooms[i] = { level.seed * i % 97, level.name:upper() } end
  return rooms
end

local loads = 0
while os.clock() < tonumber(arg[1]) do
  loads = loads + 1
  local level = game.levels[loads % #game.levels + 1]
  game.rooms = generate(level)
  install_overlay(level)
  game.on_draw(true)
end
