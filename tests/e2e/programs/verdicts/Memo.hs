-- | Healthy: a memo table over a fixed set of keys fills ever more slowly.
module Memo (run) where

import Control.Monad (foldM)
import Data.Bits (shiftR)
import qualified Data.IntMap.Strict as IntMap
import Data.List (foldl')
import Tick

keys :: Int -> [Int]
keys seed = [x `shiftR` 33 `mod` 40000 | x <- take 1200 (iterate next (next seed))]
  where
    next x = x * 6364136223846793005 + 1442695040888963407

run :: IO ()
run = foldM step IntMap.empty ticks >>= print . IntMap.size
  where
    step table t = do
      pause
      pure $! foldl' (\known key -> IntMap.insert key t known) table (keys t)
