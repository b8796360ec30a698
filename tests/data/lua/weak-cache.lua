-- healthy
-- Weak tables that fill between collections, beside a large atlas.
local sprites = setmetatable({}, { __mode = "v" })
local bounds = setmetatable({}, { __mode = "k" })
local atlas = {}
for i = 1, 30000 do atlas[i] = { u = i, v = -i } end

local frame = 0
while os.clock() < tonumber(arg[1]) do
  frame = frame + 1
  local sprite = { region = atlas[frame % #atlas + 1] }
  sprites["sprite" .. frame] = sprite
  bounds[sprite] = { 0, 0, 16, 16 }
  local path = {}
  for i = 1, 100 do path[i] = { bounds[sprite][3], sprites["sprite" .. frame], path[i - 1] } end
end
