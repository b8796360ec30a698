-- leak: by_cell
-- A game takes dead bullets out of its world, but not out of its spatial hash.
local Object = {}
Object.__index = Object
function Object:extend()
  local class = setmetatable({}, self)
  class.__index = class
  return class
end
function Object:create(fields) return setmetatable(fields, self) end

local Bullet, Tile = Object:extend(), Object:extend()
local game = { world = {}, space = { by_cell = {} }, tiles = {} }
for i = 1, 15000 do game.tiles[i] = Tile:create { kind = i % 5 } end
for cell = 1, 16 do game.space.by_cell[cell] = {} end

local function fire(frame)
  local bullet = Bullet:create { x = frame % 16, y = 0, age = 0 } -- guilty
  game.world[bullet] = true
  game.space.by_cell[bullet.x + 1][bullet] = true -- guilty
end

local function update()
  for bullet in pairs(game.world) do
    local step = { x = 0, y = 1 }
    bullet.y, bullet.age = bullet.y + step.y, bullet.age + 1
    if bullet.age > 200 then game.world[bullet] = nil end
  end
end

local frame = 0
while os.clock() < tonumber(arg[1]) do
  frame = frame + 1
  fire(frame)
  update()
end
