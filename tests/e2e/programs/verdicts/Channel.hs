-- | Leak: the consumer of an unbounded channel is slower than its producer.
module Channel (run) where

import Control.Concurrent
import Control.Monad (forM_, forever, replicateM_)
import Tick

run :: IO ()
run = do
  queue <- newChan -- HOLDER
  _ <- forkIO . forever $ do
    pause
    replicateM_ 50 (readChan queue)
  forM_ ticks $ \t -> do
    pause
    forM_ [1 .. 600] $ \i ->
      writeChan queue $! t * 1000 + i -- LEAK
