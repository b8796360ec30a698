-- Reads ENTRIES and ROUNDS. Fills a table, replaces its entries for so many
-- rounds, says "ready", and waits for the end of its input.
local entries, rounds = io.read("*n", "*n")
local sessions = {}
for round = 0, rounds do
  for key = 1, entries do sessions[key] = { key, round } end
end
print("ready")
io.stdout:flush()
io.read("*a")
print(#sessions)
