-- | Threads are started by a helper. Those that watch for a signal never end.
module Watchers (run) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad (when)
import GHC.Conc (labelThread)
import Traffic

spawn :: String -> IO () -> IO ()
spawn name action = forkIO action >>= (`labelThread` name) -- LEAK HOLDER watcher

run :: IO ()
run = do
  stopping <- newTVarIO False
  serve $ \(Request n who) -> when (n `mod` 15 == 0) $ do
    spawn "reply" (threadDelay 3000)
    spawn ("watcher " ++ show who) (atomically (readTVar stopping >>= check)) -- LEAK
  atomically (writeTVar stopping True)
