-- | About 20 million live closures of maps, lists and thunks, with a census of
-- them several times over.
module Main (main) where

import Control.Exception (evaluate)
import Control.Monad (replicateM_)
import qualified Data.IntMap.Lazy as IntMap
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Foreign.StablePtr (newStablePtr)
import GHC.Profiling (requestHeapCensus)
import System.Mem (performMajorGC)

data Reading = Reading !Int Double

scale :: Int -> Double
scale n = sqrt (fromIntegral n)
{-# NOINLINE scale #-}

main :: IO ()
main = do
  let names = Map.fromDistinctAscList [(k, show (k `mod` 1000)) | k <- [1 .. 1300000 :: Int]]
      pending = IntMap.fromDistinctAscList [(k, scale k) | k <- [1 .. 2000000]]
      readings = [Reading k (scale k) | k <- [1 .. 2500000]]
  _ <- evaluate (Map.foldl' (\n name -> n + length name) 0 names)
  _ <- evaluate (IntMap.size pending)
  _ <- evaluate (foldl' (\n (Reading k _) -> n + k) 0 readings)
  _ <- newStablePtr (names, pending, readings)
  replicateM_ 7 (requestHeapCensus >> performMajorGC)
