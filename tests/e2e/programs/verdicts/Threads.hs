-- | Leak: each request starts a worker that waits for a reply that never comes.
module Threads (run) where

import Control.Concurrent
import Control.Monad (forM_)
import Tick

worker :: MVar Int -> Int -> IO ()
worker replies request = do
  reply <- takeMVar replies -- HOLDER
  print (reply + request)

run :: IO ()
run = do
  replies <- newEmptyMVar
  forM_ ticks $ \t -> do
    pause
    forM_ [1 .. 30] $ \i ->
      forkIO (worker replies (t * i)) -- LEAK
  putMVar replies 0
