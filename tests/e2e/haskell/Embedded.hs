{-# LANGUAGE TemplateHaskell #-}

-- | A library with a splice, for embedded_main.c.
module Embedded () where

import System.Mem (performMajorGC)

answer :: IO ()
answer = performMajorGC >> print ($([|6 * 7|]) :: Int)

foreign export ccall answer :: IO ()
