-- | Unsure: a result replaces its input, as would a leak beside what shrinks.
module Conversion (run) where

import Control.Monad (foldM)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import qualified Data.Set as Set
import Tick

run :: IO ()
run = do
  input <- pure $! Map.fromDistinctAscList [(k, k) | k <- [1 .. 90000 :: Int]]
  foldM step (input, Set.empty) ticks >>= print . Set.size . snd
  where
    step (input, output) _ = do
      pause
      let (taken, rest) = Map.splitAt 600 input
          grown = foldl' (flip Set.insert) output (Map.keys taken)
      rest `seq` grown `seq` pure (rest, grown)
