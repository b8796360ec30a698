-- | Healthy: three phases, each larger than the last, free what they built.
module Phases (run) where

import Control.Monad (foldM)
import qualified Data.IntMap.Strict as IntMap
import qualified Data.Map.Strict as Map
import qualified Data.Set as Set
import Tick

build :: Int -> (Int -> a -> a) -> a -> IO a
build perTick add empty = foldM step empty (take 50 ticks)
  where
    step sofar t = pause >> (pure $! foldr add sofar [t * perTick .. (t + 1) * perTick])

run :: IO ()
run = do
  build 500 Set.insert Set.empty >>= print . Set.size
  build 700 (\k -> IntMap.insert k k) IntMap.empty >>= print . IntMap.size
  build 1200 (\k -> Map.insert k k) Map.empty >>= print . Map.size
