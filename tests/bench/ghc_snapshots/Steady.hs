{-# LANGUAGE BangPatterns #-}

-- | Steady ENTRIES REQUESTS: loads a map of 80 bytes an entry, then serves from
-- it, and forgets to clear one small record for every 64 requests. It prints the
-- longest time between two requests, in nanoseconds of wall time.
module Main (main) where

import Control.Exception (evaluate)
import Control.Monad (when)
import Data.IORef (modifyIORef', newIORef, readIORef)
import qualified Data.Map.Strict as Map
import GHC.Clock (getMonotonicTimeNSec)
import System.Environment (getArgs)
import System.Mem (performMajorGC)

data Audit = Audit !Int !Int

main :: IO ()
main = do
  [entries, requests] <- map read <$> getArgs
  table <- evaluate (Map.fromDistinctAscList [(key, key + 1) | key <- [1 .. entries :: Int]])
  -- The program itself then needs no major collection while it serves.
  performMajorGC
  audits <- newIORef []
  let serve !request !before !longest
        | request == requests = pure longest
        | otherwise = do
            size <- evaluate (length (show [Map.lookup (request + key) table | key <- [1 .. 200]]))
            when (request `mod` 64 == 0) $ evaluate (Audit request size) >>= \audit -> modifyIORef' audits (audit :)
            now <- getMonotonicTimeNSec
            serve (request + 1) now (max longest (now - before))
  start <- getMonotonicTimeNSec
  serve 0 start 0 >>= print
  kept <- readIORef audits
  print (Map.size table, length kept)
