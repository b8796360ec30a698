-- | One of two copies of a channel is read only at the end.
module Subscribers (run) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad (forever)
import Traffic

run :: IO ()
run = do
  bus <- newBroadcastTChanIO
  metrics <- atomically (dupTChan bus)
  auditor <- atomically $ dupTChan bus -- HOLDER auditor
  _ <- forkIO . forever . atomically $ readTChan metrics
  serve $ \request ->
    atomically (writeTChan bus request) -- LEAK
  atomically (readTChan auditor) >>= print . number
