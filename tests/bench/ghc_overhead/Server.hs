{-# LANGUAGE BangPatterns #-}

-- | Builds a table of the given number of entries, at 120 bytes each, and then
-- answers requests from it, replacing an entry for one request in 64.
module Main (main) where

import Data.List (foldl')
import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

data Account = Account !Int !Double [Int]

account :: Int -> Account
account n = Account n (fromIntegral n) [n]

serve :: Int -> (Map Int Account, Int) -> Int -> (Map Int Account, Int)
serve size (!table, !answered) request = (updated, answered + length reply)
  where
    key = request * 7919 `mod` size
    Account number balance history = table Map.! key
    reply = show (number, round balance :: Int, history)
    updated
      | request `mod` 64 == 0 = Map.insert key (account request) table
      | otherwise = table

main :: IO ()
main = do
  [size, requests] <- map read <$> getArgs
  let table = Map.fromDistinctAscList [(n, account n) | n <- [0 .. size - 1]]
      (final, answered) = foldl' (serve size) (table, 0) [1 .. requests]
  print (answered, Map.size final)
