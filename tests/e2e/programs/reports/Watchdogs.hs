-- | A thread for each upload waits for a flag that failed uploads never set.
module Watchdogs (run) where

import Clients
import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad

watchdog :: TVar Bool -> TVar Bool -> IO () -- HOLDER watchdog
watchdog closing done = atomically $ do -- HOLDER
  over <- (||) <$> readTVar closing <*> readTVar done
  check over

run :: IO ()
run = do
  closing <- newTVarIO False
  serveAt 800 $ \call -> do
    done <- newTVarIO False
    _ <- forkIO (watchdog closing done) -- LEAK
    when (caller call `mod` 3 /= 0) (atomically (writeTVar done True))
  atomically (writeTVar closing True)
