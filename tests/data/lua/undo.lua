-- leak: history
-- An editor's undo list is linked, and never trimmed.
local editor = { lines = {}, history = nil, cursor = 1 }
for i = 1, 20000 do editor.lines[i] = "line number " .. i end

local function edit(text)
  local row = editor.cursor
  editor.history = { row = row, was = editor.lines[row], earlier = editor.history } -- guilty
  editor.lines[row] = text
  editor.cursor = row % #editor.lines + 1
end

local function highlight()
  local words = 0
  for i = 1, 60 do
    for _ in editor.lines[i]:gmatch "%a+" do words = words + 1 end
  end
  return words
end

local keys = 0
while os.clock() < tonumber(arg[1]) do
  keys = keys + 1
  edit("typed text " .. keys) -- guilty
  highlight()
end
