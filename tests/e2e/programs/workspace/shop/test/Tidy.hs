module Main (main) where

import Control.Concurrent (threadDelay)
import Control.Monad (forM_, when)
import Store

main :: IO ()
main = do
  store <- newStore
  forM_ [1 .. 30000] $ \n -> do
    add store n
    remove store (n - 100)
    when (n `mod` 200 == 0) (threadDelay 7000)
  size store >>= print
