-- | Holds a list of records while GHC's own profiler takes a census.
module Main (main) where

import System.Mem (performMajorGC)

data Row = Row !Int !Int

main :: IO ()
main = do
  let rows = [Row n n | n <- [1 .. 100000]]
  print (sum [a | Row a _ <- rows])
  performMajorGC
  print (sum [b | Row _ b <- rows])
