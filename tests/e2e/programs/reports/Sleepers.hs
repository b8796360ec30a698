-- | Healthy: each call has a thread that clears its entry a little later.
module Sleepers (run) where

import Clients
import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad
import qualified Data.IntSet as IntSet

run :: IO ()
run = do
  locked <- newTVarIO IntSet.empty
  serveAt 1500 $ \(Call n who _) -> do
    atomically (modifyTVar' locked (IntSet.insert n))
    void . forkIO $ do
      threadDelay (100000 + who `mod` 500000)
      atomically (modifyTVar' locked (IntSet.delete n))
