-- | Two queues in a row. The second stage cannot keep up.
module Pipeline (run) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad (forever, replicateM_)
import Traffic

run :: IO ()
run = do
  parsed <- newTQueueIO
  toIndex <- atomically newTQueue -- HOLDER toIndex
  _ <- forkIO . forever . atomically $ do
    Request n who <- readTQueue parsed
    writeTQueue toIndex $! Request (n + 1) who -- LEAK
  _ <- forkIO . forever $ do
    threadDelay 20000
    replicateM_ 40 (atomically (readTQueue toIndex))
  serve (atomically . writeTQueue parsed)
