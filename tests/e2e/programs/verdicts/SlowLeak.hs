-- | Leak: a log of a few hundred kilobytes grows beside a large, steady table.
module SlowLeak (run) where

import Control.Monad (forM_)
import Data.IORef
import qualified Data.IntMap.Strict as IntMap
import Tick

run :: IO ()
run = do
  table <- newIORef $! IntMap.fromDistinctAscList [(k, k) | k <- [1 .. 150000]]
  misses <- newIORef IntMap.empty -- HOLDER
  forM_ ticks $ \t -> do
    pause
    forM_ [1 .. 30] $ \i -> do
      price <- IntMap.findWithDefault 0 (t * i) <$> readIORef table
      modifyIORef' misses (IntMap.insert (t * 100 + i) price) -- LEAK
  readIORef misses >>= print . IntMap.size
