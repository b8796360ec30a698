-- | Healthy: rows are gathered, and written out twice a second.
module Flushed (run) where

import Clients
import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad

run :: IO ()
run = do
  buffer <- newMVar []
  _ <- forkIO . forever $ threadDelay 550000 >> swapMVar buffer [] >>= evaluate . length
  serveAt 15000 $ \call -> modifyMVar_ buffer (pure . (call :))
