-- | Leak: a top-level table keeps every entry that was ever looked at.
module Caf (run) where

import Control.Monad (forM_, when)
import Tick

squares :: [Integer]
squares = [n * n | n <- [1 ..]] -- LEAK HOLDER
{-# NOINLINE squares #-}

run :: IO ()
run = forM_ ticks $ \t -> do
  pause
  when (squares !! (t * 800) < 0) (putStrLn "negative")
