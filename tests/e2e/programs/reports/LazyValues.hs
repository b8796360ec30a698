-- | A lazy map of counters in an environment.
module LazyValues (run) where

import Clients
import Control.Concurrent.STM
import qualified Data.Map as Map

data Env = Env {envHits :: TVar (Map.Map Int Int), envLast :: TVar (Map.Map Int Int)} -- HOLDER envHits

run :: IO ()
run = do
  env <- Env <$> newTVarIO Map.empty <*> newTVarIO Map.empty
  serveAt 12000 $ \(Call n who _) -> atomically $ do
    modifyTVar' (envLast env) (Map.insert (who `mod` 50) n)
    modifyTVar' (envHits env) (Map.insertWith (+) (who `mod` 50) 1) -- LEAK
  mapM_ (\f -> readTVarIO (f env) >>= print . (> 0) . sum) [envHits, envLast]
