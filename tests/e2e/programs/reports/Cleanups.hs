-- | Actions for the end are joined into one, once for each request.
module Cleanups (run) where

import Clients
import Control.Monad
import Data.IORef

data Scope = Scope
  { released :: IORef Int,
    atExit :: IORef (IO ()) -- HOLDER atExit
  }

defer :: Scope -> IO () -> IO ()
defer scope action = atomicModifyIORef' (atExit scope) (\rest -> (action >> rest, ())) -- LEAK

run :: IO ()
run = do
  scope <- Scope <$> newIORef 0 <*> newIORef (pure ())
  serveAt 9000 $ \call ->
    defer scope (modifyIORef' (released scope) (+ caller call)) -- LEAK
  join (readIORef (atExit scope))
  readIORef (released scope) >>= print . (> 0)
