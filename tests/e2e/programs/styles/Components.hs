-- | One constructor makes both caches. That of pages has no limit.
module Components (run) where

import Control.Monad (when)
import Data.IORef
import qualified Data.Map.Strict as Map
import Traffic

data Cache = Cache {limit :: Int, entries :: IORef (Map.Map Int String), hits :: IORef Int}

data Site = Site
  { avatars :: Cache,
    pages :: Cache -- HOLDER pages
  }

newCache :: Int -> IO Cache
newCache most = do
  table <- newIORef Map.empty
  count <- newIORef 0
  pure Cache {limit = most, entries = table, hits = count}

remember :: Cache -> Int -> IO ()
remember cache key = do
  known <- readIORef (entries cache)
  when (key `Map.member` known) (modifyIORef' (hits cache) (+ 1))
  let room = if Map.size known < limit cache then known else Map.deleteMin known
  writeIORef (entries cache) $! Map.insert key (show key) room -- LEAK

run :: IO ()
run = do
  small <- newCache 400
  large <- newCache maxBound -- HOLDER
  let site = Site small large
  serve $ \(Request n who) -> remember (avatars site) who >> remember (pages site) n
  mapM_ (\cache -> readIORef (entries cache) >>= print . length) [small, large]
