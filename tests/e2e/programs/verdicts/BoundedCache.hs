-- | Healthy: a cache fills for more than half the run, and then evicts.
module BoundedCache (run) where

import Control.Monad (foldM)
import Data.List (foldl')
import qualified Data.Map.Strict as Map
import Tick

remember :: Map.Map Int Int -> Int -> Map.Map Int Int
remember cache key
  | Map.size cache < 45000 = Map.insert key key cache
  | otherwise = Map.insert key key (Map.deleteMin cache)

run :: IO ()
run = foldM step Map.empty ticks >>= print . Map.size
  where
    step cache t = do
      pause
      pure $! foldl' remember cache [t * 500 .. t * 500 + 499]
