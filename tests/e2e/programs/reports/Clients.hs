-- | Three workers that serve requests for three seconds, paced by the clock.
module Clients (Call (..), serveAt) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad
import Data.Bits (shiftR)
import GHC.Clock (getMonotonicTime)

data Call = Call {serial :: !Int, caller :: !Int, clock :: !Double}

serveAt :: Double -> (Call -> IO ()) -> IO ()
serveAt rate handle = do
  calls <- newTBQueueIO 32
  finished <- newQSem 0
  let work = atomically (readTBQueue calls) >>= maybe (signalQSem finished) (\c -> handle c >> work)
  replicateM_ 3 (forkIO work)
  began <- getMonotonicTime
  let offer sent = do
        now <- subtract began <$> getMonotonicTime
        let due = floor (rate * now)
        when (now < 3) $ do
          forM_ [sent .. due - 1] $ \n ->
            atomically (writeTBQueue calls (Just $! Call n (scramble n) now))
          threadDelay 4000
          offer due
      scramble n = (n * n * 2862933555777941757 + n) `shiftR` 31 `mod` 999983
  offer 0
  replicateM_ 3 (atomically (writeTBQueue calls Nothing) >> waitQSem finished)
