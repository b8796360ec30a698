-- | Leak: a counter is updated lazily and read only at the end.
module LazyCounter (run) where

import Control.Monad (forM_)
import Data.IORef
import Tick

run :: IO ()
run = do
  served <- newIORef (0 :: Int) -- HOLDER
  forM_ ticks $ \t -> do
    pause
    forM_ [1 .. 1500] $ \i ->
      modifyIORef served (+ t * i) -- LEAK
  readIORef served >>= print
