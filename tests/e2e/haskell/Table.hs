-- Keeps as many entries as its argument says, across a major collection.
module Main (main) where

import Control.Exception (evaluate)
import System.Environment (getArgs)
import System.Mem (performMajorGC)

data Entry = Entry !Int !Int

entry :: Int -> Entry
entry key = Entry key (key * 2)
{-# NOINLINE entry #-}

main :: IO ()
main = do
  count <- sum . map read <$> getArgs
  table <- mapM (evaluate . entry) [1 .. count]
  performMajorGC
  print (sum [key + value | Entry key value <- table])
