-- | Leak: stable pointers are handed out and never freed.
module StablePointers (run) where

import Control.Monad (forM_)
import Foreign.StablePtr
import Tick

data Session = Session !Int !Int !Int

run :: IO ()
run = forM_ ticks $ \t -> do
  pause
  forM_ [1 .. 300] $ \i ->
    newStablePtr $! Session t i (t * i) -- LEAK HOLDER
