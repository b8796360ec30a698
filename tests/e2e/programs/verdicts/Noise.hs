-- | Healthy: a pool of sessions whose number and sizes come and go.
module Noise (run) where

import Control.Monad (foldM)
import Data.Bits (shiftR)
import qualified Data.IntMap.Strict as IntMap
import qualified Data.Set as Set
import Tick

dice :: Int -> Int -> Int
dice sides n = (n * n * 6364136223846793005 + n * 1442695040888963407) `shiftR` 33 `mod` sides

run :: IO ()
run = foldM step IntMap.empty ticks >>= print . sum . map Set.size . IntMap.elems
  where
    step pool t = do
      pause
      let session = Set.fromDistinctAscList [t .. t + dice 12000 (t + 500)]
      pure $! IntMap.insert (dice 7 t) session pool
