{-# LANGUAGE LambdaCase #-}

-- | A thread keeps its state in a loop, and never drops a finished job's result.
module Scheduler (run) where

import Clients
import Control.Concurrent
import Control.Concurrent.STM
import qualified Data.Map.Strict as Map

data Message = Started Int | Finished Int Int | Report (MVar Int)

data Jobs = Jobs
  { running :: !(Map.Map Int ()),
    results :: !(Map.Map Int Int) -- HOLDER results
  }

supervise :: TQueue Message -> Jobs -> IO ()
supervise inbox jobs =
  jobs `seq` atomically (readTQueue inbox) >>= \case
    Started key -> supervise inbox jobs {running = Map.insert key () (running jobs)}
    Finished key value ->
      supervise inbox $
        Jobs
          (Map.delete key (running jobs))
          (Map.insert key value (results jobs)) -- LEAK
    Report reply -> putMVar reply (Map.size (results jobs) + Map.size (running jobs))

run :: IO ()
run = do
  inbox <- newTQueueIO
  _ <- forkIO (supervise inbox (Jobs Map.empty Map.empty))
  serveAt 9000 $ \(Call n who _) ->
    mapM_ (atomically . writeTQueue inbox) [Started n, Finished n who]
  reply <- newEmptyMVar
  atomically (writeTQueue inbox (Report reply))
  takeMVar reply >>= print . (> 0)
