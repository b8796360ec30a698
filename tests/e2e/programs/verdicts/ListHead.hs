-- | Leak: a stream is needed again after it has been consumed.
module ListHead (run) where

import Control.Monad (forM_, when)
import Tick

readings :: Int -> [Int]
readings count = [n * 7 `mod` 1000 + 1000 | n <- [1 .. count]] -- LEAK
{-# NOINLINE readings #-}

report :: [Int] -> IO ()
report stream = do
  forM_ (zip [0 :: Int ..] stream) $ \(n, reading) -> -- HOLDER
    when (reading > 0 && n `mod` 1500 == 0) pause
  print (length stream)
{-# NOINLINE report #-}

run :: IO ()
run = report (readings (1500 * length ticks))
