-- leak: listeners
-- Each dialog subscribes to the bus, and closing it forgets to unsubscribe.
local Bus = {}
Bus.__index = Bus
function Bus.new()
  return setmetatable({ listeners = {}, recent = {} }, Bus)
end
function Bus:on(event, callback)
  self.listeners[event] = self.listeners[event] or {}
  table.insert(self.listeners[event], callback) -- guilty
end
function Bus:log(event)
  self.recent[#self.recent + 1] = { event = event }
  if #self.recent > 200 then table.remove(self.recent, 1) end
end

local glyphs = {}
for code = 1, 20000 do glyphs[code] = { width = code % 9, height = 12 } end

local bus = Bus.new()
local function open_dialog(title)
  local dialog = { title = title, width = 0, height = 0, visible = true } -- guilty
  bus:on("resize", function(width) dialog.width = width end) -- guilty
  bus:log("open")
  return dialog
end

local function draw(dialog)
  local line = {}
  for i = 1, 150 do line[i] = tostring(glyphs[i].width) .. dialog.title end
  return table.concat(line)
end

while os.clock() < tonumber(arg[1]) do
  local dialog = open_dialog("Save")
  draw(dialog)
  dialog.visible = false
end
