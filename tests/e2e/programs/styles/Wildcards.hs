{-# LANGUAGE RecordWildCards #-}

-- | All changes go through one helper. The list of warnings only ever grows.
module Wildcards (run) where

import Control.Concurrent.STM
import Control.Monad (when)
import qualified Data.Set as Set
import Traffic

data Status = Status
  { online :: !(Set.Set Int),
    warnings :: ![Request], -- HOLDER warnings
    served :: !Int
  }

data Context = Context {status :: TVar Status, title :: String}

withStatus :: Context -> (Status -> Status) -> IO ()
withStatus Context {..} change = atomically $ readTVar status >>= \old -> writeTVar status $! change old
{-# NOINLINE withStatus #-}

visit :: Context -> Request -> IO ()
visit context request@Request {..} = do
  withStatus context $ \s -> s {online = Set.insert (client `mod` 700) (online s), served = served s + 1}
  when (even client) . withStatus context $ \Status {..} ->
    Status {warnings = request : warnings, ..} -- LEAK

run :: IO ()
run = do
  status <- newTVarIO (Status Set.empty [] 0)
  let title = "status"
  serve (visit Context {..})
  readTVarIO status >>= \Status {..} -> print (title, length online, length warnings, served)
