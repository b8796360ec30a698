-- | The identifiers of threads that have ended are kept, and with them the threads.
module Threads (run) where

import Clients
import Control.Concurrent
import Data.IORef

data Env = Env {children :: IORef [ThreadId], done :: IORef Int} -- HOLDER children

run :: IO ()
run = do
  env <- Env <$> newIORef [] <*> newIORef 0
  serveAt 1500 $ \_ -> do
    child <- forkIO (atomicModifyIORef' (done env) (\n -> (n + 1, ()))) -- LEAK
    atomicModifyIORef' (children env) (\known -> (child : known, ())) -- LEAK
  readIORef (children env) >>= mapM_ killThread
