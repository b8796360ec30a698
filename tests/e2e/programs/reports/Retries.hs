-- | Jobs that fail go back into a queue that is drained too slowly.
module Retries (run) where

import Clients
import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad

data Job = Job {attempts :: !Int, payload :: ![Int]}

data Queues = Queues
  { fresh :: !(TQueue Job),
    retrying :: !(TQueue Job) -- HOLDER retrying
  }

run :: IO ()
run = do
  queues <- Queues <$> newTQueueIO <*> newTQueueIO
  _ <- forkIO . forever $ do
    job <- atomically (readTQueue (fresh queues))
    when (even (sum (payload job))) $
      atomically (writeTQueue (retrying queues) $! job {attempts = attempts job + 1}) -- LEAK
  _ <- forkIO . forever $ threadDelay 2000 >> atomically (readTQueue (retrying queues))
  serveAt 6000 $ \(Call n who _) ->
    atomically (writeTQueue (fresh queues) (Job 0 [n, who, 2, 4, 6]))
