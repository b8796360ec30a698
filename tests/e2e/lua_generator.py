"""Seeded programs for every Lua, which print the same in every run.

A program mixes the steps below in random order and sizes, in coroutines and
under hooks, and folds what they compute into one number."""

import random

OPENING = """
local load, unpack = loadstring or load, unpack or table.unpack
local sum, kept = 0, {}
local function mix(value)
  if type(value) ~= "number" then value = #tostring(value) end
  sum = (sum * 31 + value) % 1000003
end
local function finalized(action)
  if not newproxy then return setmetatable({}, {__gc = action}) end
  local proxy = newproxy(true)
  getmetatable(proxy).__gc = action
  return proxy
end
"""

# Each is the body of a function of a size `n` and a slot `k` of `kept`.
STEPS = [
    "local t = {} for i = 1, n do t[i] = {i, tostring(i)} end kept[k] = t mix(#t)",
    "local t = {} for i = 1, n do t['k' .. i] = i end"
    " for i = 1, n, 2 do t['k' .. i] = nil end"
    " for i = 1, n do t[i] = i end kept[k] = t mix(#t)",
    "local t = {} for i = 1, n do t[i] = i end for i = 2, n do t[i] = nil end"
    " for i = 1, 40 do t[i + 0.5] = {} end kept[k] = t mix(t[1])",
    "local head for i = 1, n do head = {next = head, i} end"
    " kept[k] = head mix(head[1])",
    "local s = '' for i = 1, n % 300 do s = s .. i .. ',' end kept[k] = s mix(s)",
    "mix((('ab '):rep(n % 500):gsub('%a+', function(w) return ({w})[1] .. n end)))",
    "local t = {} for i = 1, n % 400 + 1 do t[i] = {key = i * 7919 % 1009} end"
    " table.sort(t, function(a, b) return ({a.key})[1] < b.key end) mix(t[1].key)",
    "local function down(d, ...) if d == 0 then return select('#', ...) end"
    " local t = {d} return t[1] + down(d - 1, t, ...) end mix(down(n % 150))",
    "local function down(d) if d == 0 then return 0 end local t = {}"
    " return 1 + down(d - 1) + #t end mix(down(n))",
    "local made = {} for i = 1, n do local x = {i}"
    " made[i] = function() x = {x[1] + 1} return x[1] end end"
    " kept[k] = made mix(made[n]())",
    "local all = {} for i = 1, n % 200 + 1 do all[i] = coroutine.wrap(function(...)"
    " local mine = {...} kept[k] = function() return mine end"
    " while true do mine = {coroutine.yield(#mine)} end end) mix(all[i](i, i)) end"
    " for i = 1, #all, 2 do mix(all[i](1, 2, 3)) end",
    "local function nest(d) if d == 0 then error({code = n}) end"
    " local _ = {d} return coroutine.wrap(nest)(d - 1) end"
    " mix(select(2, pcall(nest, n % 40)).code)",
    "local c = coroutine.create(function(t) local u = {t} return u.x.y end)"
    " mix(coroutine.resume(c, {})) kept[k] = c",
    "local w = setmetatable({}, {__mode = ({'k', 'v', 'kv'})[n % 3 + 1]})"
    " for i = 1, n do local key = {} w[key], w['s' .. i], w[i] = {i}, key, 'v' .. i end"
    " kept[k] = w mix(w[n])",
    "for i = 1, n % 300 do finalized(function(o) kept.risen = {o, {i}} end) end",
    "for i = 1, n % 40 do local f = load('local a = {' .. ('1,'):rep(i) .. '}"
    " return function(x) return #a + x end') kept[k] = load(string.dump(f))()"
    " mix(kept[k](i)) end",
    "mix(load('return {' .. ('{x = 1},'):rep(n % 90) .. ' syntax error') == nil)",
    "local Class = {} Class.__index = function(_, key) return {key} end"
    " Class.__concat = function(a) return {a} end"
    " Class.__call = function() return {} end"
    " for i = 1, n do local o = setmetatable({}, Class)"
    " mix(o[i][1] + #(o .. i) + #o()) end",
    "local t = {} for i = 1, n % 200 do t[i] = {} end mix(select('#', unpack(t)))",
    "mix(select(2, xpcall(function() local t = {n} return t.a.b end,"
    " function() return #debug.traceback() > 0 end)))",
    "kept[k] = ('x'):rep(n * 200) mix(#kept[k])",
    "collectgarbage(({'step', 'collect', 'count'})[n % 3 + 1])",
    "if _VERSION == 'Lua 5.4' then"
    " collectgarbage(n % 2 == 0 and 'generational' or 'incremental') end",
    "collectgarbage('stop') for i = 1, n do kept[k] = {i} end"
    " collectgarbage('restart')",
]

WAYS = [
    "{call}",
    "{call}",
    "assert(pcall(function() {call} end))",
    "coroutine.wrap(function() {call} end)()",
    "do local a, b, c = debug.gethook()"
    " debug.sethook(function() kept.hooked = {{}} end, '', 97)"
    " {call} debug.sethook(a, b, c) end",
]


def program(seed):
    chance = random.Random(seed)
    lines = [OPENING]
    for i, step in enumerate(STEPS):
        lines.append(f"local function step{i}(n, k) {step} end")
    lines.append("for round = 1, 3 do")
    for _ in range(40):
        size = chance.choice([3, 60, 900, 3000]) + chance.randrange(50)
        step, slot = chance.randrange(len(STEPS)), chance.randrange(8)
        call = f"step{step}({size} + round, {slot})"
        lines.append(chance.choice(WAYS).format(call=call))
    lines.append("print(round, sum) end")
    lines.append(chance.choice(["", "", "os.exit(3)", "error({})"]))
    return "\n".join(lines)
