-- Keeps a heap, and allocates and drops others beside it.
local plant = require("heap")
local kept = plant(20000)
for _ = 1, 600 do
  plant(1000)
end
return kept
