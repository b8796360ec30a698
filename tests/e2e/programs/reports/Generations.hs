-- | Healthy: a cache of two generations, of which the older is dropped in turn.
module Generations (run) where

import Clients
import Control.Concurrent.STM
import qualified Data.IntMap.Strict as IntMap

data Cache = Cache {young :: !(IntMap.IntMap [Int]), old :: !(IntMap.IntMap [Int]), size :: !Int}

run :: IO ()
run = do
  cache <- newTVarIO (Cache IntMap.empty IntMap.empty 0)
  serveAt 10000 $ \(Call n who _) -> atomically . modifyTVar' cache $ \c ->
    if size c == 6000
      then Cache IntMap.empty (young c) 0
      else c {young = IntMap.insert n [who, n] (young c), size = size c + 1}
  readTVarIO cache >>= print . (> 0) . IntMap.size . old
