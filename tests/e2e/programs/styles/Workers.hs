-- | Healthy: a thread for some requests, each of which ends after a while.
module Workers (run) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad (void, when)
import qualified Data.Set as Set
import Traffic

run :: IO ()
run = do
  busy <- newTVarIO Set.empty
  serve $ \(Request n _) -> when (n `mod` 10 == 0) . void . forkIO $ do
    atomically (modifyTVar' busy (Set.insert n))
    threadDelay 100000
    atomically (modifyTVar' busy (Set.delete n))
  atomically (readTVar busy >>= check . null)
