-- | Cells that only closures hold. The limiter remembers every request.
module Handles (run) where

import Data.IORef
import qualified Data.Set as Set
import Traffic

data Service = Service {call :: Request -> IO (), size :: IO Int}

newCounter :: IO Service
newCounter = do
  clients <- newIORef Set.empty
  let count request = modifyIORef' clients (Set.insert (client request `mod` 900))
  pure (Service count (length <$> readIORef clients))

newLimiter :: IO Service
newLimiter = do
  stamps <- newIORef Set.empty -- HOLDER stamps
  let admit (Request n who) = modifyIORef' stamps (Set.insert (who, n)) -- LEAK
  pure (Service admit (length <$> readIORef stamps))

run :: IO ()
run = do
  services <- sequence [newCounter, newLimiter]
  serve (\request -> mapM_ (`call` request) services)
  mapM size services >>= print
