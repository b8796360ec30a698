-- The peer: the adapter's census in plain Lua. It walks breadth first, counts
-- objects and estimated bytes by type, metatable name and function line, and
-- may count them by holder path too.
local type, next, rawget = type, next, rawget
local getmetatable, getinfo, getupvalue = debug.getmetatable, debug.getinfo, debug.getupvalue

local is_object = { string = true, table = true, ["function"] = true, userdata = true, thread = true }

-- A table with more string keys than this is a map, and its keys are not named.
local MOST_NAMES = 64

local function is_map(object)
  local names = 0
  for key in next, object do
    if type(key) == "string" then
      names = names + 1
      if names > MOST_NAMES then
        return true
      end
    end
  end
  return false
end

local function add(counts, name, bytes)
  local row = counts[name]
  if row then
    row.objects, row.bytes = row.objects + 1, row.bytes + bytes
  else
    counts[name] = { objects = 1, bytes = bytes }
  end
end

return function(with_paths)
  local seen, queue, paths, last = {}, {}, {}, 0
  local by_name, by_path = {}, {}

  local function count(name, path, bytes)
    add(by_name, name, bytes)
    if path then
      local counts = by_path[path]
      if not counts then
        counts = {}
        by_path[path] = counts
      end
      add(counts, name, bytes)
    end
  end

  local function reach(value, parent, prefix, step)
    local kind = type(value)
    if is_object[kind] and not seen[value] then
      seen[value] = true
      local path = parent and parent .. prefix .. step
      if kind == "string" then
        count(kind, path, 25 + #value)
      else
        last = last + 1
        queue[last], paths[last] = value, path
      end
    end
  end

  local function visit_table(object, path)
    local bytes, named = 56, path and (object == _G or not is_map(object))
    for key, value in next, object do
      if type(key) == "number" then
        bytes = bytes + 16
        reach(value, path, "[*]", "")
      else
        bytes = bytes + 24
        reach(key, path, "", "")
        if named and type(key) == "string" then
          reach(value, path, ".", key)
        else
          reach(value, path, "[*]", "")
        end
      end
    end
    local metatable = getmetatable(object)
    if metatable then
      reach(metatable, path, "<metatable>", "")
    end
    count(metatable and rawget(metatable, "__name") or "table", path, bytes)
  end

  local function visit_function(object, path)
    local info = getinfo(object, "Su")
    for n = 1, info.nups do
      local name, value = getupvalue(object, n)
      reach(value, path, " upvalue ", name)
    end
    count(info.short_src .. ":" .. info.linedefined, path, 32 + 48 * info.nups)
  end

  reach(_G, with_paths and "" or nil, "_G", "")
  reach(debug.getregistry(), with_paths and "" or nil, "registry", "")
  local place = 0
  while place < last do
    place = place + 1
    local object, path = queue[place], paths[place]
    local kind = type(object)
    if kind == "table" then
      visit_table(object, path)
    elseif kind == "function" then
      visit_function(object, path)
    else
      count(kind, path, 0)
    end
  end
  return by_name, by_path
end
