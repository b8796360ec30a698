-- | Two counters, one of which is changed with the lazy modifyIORef.
module LazyCounter (run) where

import Clients
import Data.IORef

data Meters = Meters
  { requestsSeen :: IORef Int,
    bytesSent :: IORef Int -- HOLDER bytesSent
  }

run :: IO ()
run = do
  meters <- Meters <$> newIORef 0 <*> newIORef 0
  serveAt 15000 $ \call -> do
    atomicModifyIORef' (requestsSeen meters) (\n -> (n + 1, ()))
    modifyIORef (bytesSent meters) (+ (caller call `mod` 1500)) -- LEAK
  readIORef (requestsSeen meters) >>= print . (> 0)
  readIORef (bytesSent meters) >>= print . (> 0)
