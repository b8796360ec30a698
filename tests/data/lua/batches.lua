-- healthy
-- A writer gathers rows and flushes them, again and again.
local writer = { pending = {}, written = 0 }

local function flush()
  writer.written = writer.written + #table.concat(writer.pending, "\n")
  writer.pending = {}
end

local row = 0
while os.clock() < tonumber(arg[1]) do
  row = row + 1
  writer.pending[#writer.pending + 1] = ("%d,%s,%f"):format(row, ("x"):rep(60), row / 7)
  if #writer.pending == 9000 then flush() end
end
