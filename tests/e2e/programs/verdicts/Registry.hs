-- | Leak: handlers join a global registry and never leave it.
module Registry (run) where

import Control.Monad (forM_)
import GHC.Conc
import System.IO.Unsafe (unsafePerformIO)
import Tick

handlers :: TVar [IO ()]
handlers = unsafePerformIO (newTVarIO []) -- HOLDER
{-# NOINLINE handlers #-}

subscribe :: IO () -> IO ()
subscribe handler = atomically (readTVar handlers >>= writeTVar handlers . (handler :))
{-# NOINLINE subscribe #-}

run :: IO ()
run = do
  forM_ ticks $ \t -> do
    pause
    forM_ [1 .. 500] $ \i ->
      subscribe (print (t * i)) -- LEAK
  readTVarIO handlers >>= print . length
