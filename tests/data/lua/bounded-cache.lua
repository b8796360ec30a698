-- healthy
-- A cache of the most recently used, in a linked list, which fills early.
local cache = { nodes = {}, count = 0, limit = 500, ring = {} }
cache.ring.older, cache.ring.newer = cache.ring, cache.ring

local function unlink(node)
  node.older.newer, node.newer.older = node.newer, node.older
end

local function get(key)
  local node = cache.nodes[key]
  if node then
    unlink(node)
  else
    node = { key = key, value = key:rep(100) }
    cache.nodes[key], cache.count = node, cache.count + 1
  end
  node.older, node.newer = cache.ring.older, cache.ring
  node.older.newer, cache.ring.older = node, node
  if cache.count > cache.limit then
    local oldest = cache.ring.newer
    unlink(oldest)
    cache.nodes[oldest.key], cache.count = nil, cache.count - 1
  end
  return node.value
end

math.randomseed(1)
while os.clock() < tonumber(arg[1]) do get("item" .. math.random(100000)) end
