-- | A shared library for a host that is written in C.
module Exported () where

import System.Mem (performMajorGC)

data Exported = Exported !Int !Int

foreign export ccall answer :: Int -> IO Int

answer :: Int -> IO Int
answer count = do
  kept <- mapM (\n -> pure $! Exported n 1) [1 .. count]
  performMajorGC
  pure (sum [one | Exported _ one <- kept])
