-- leak: transcript
-- A client appends to one string for debugging, which nobody reads.
local client = { transcript = "", buffers = {} }
for i = 1, 256 do client.buffers[i] = ("b"):rep(4000) .. i end

local function send(line)
  client.transcript = client.transcript .. line .. "\n" -- guilty
end

local function encode(count)
  local fields = {}
  for i = 1, 2000 do fields[i] = i * count end
  return table.concat(fields, ","):sub(1, 900)
end

local count = 0
while os.clock() < tonumber(arg[1]) do
  count = count + 1
  send(encode(count))
end
