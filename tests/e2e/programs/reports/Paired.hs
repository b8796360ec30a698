-- | Two cells are made in one transaction, and come back as a pair.
module Paired (run) where

import Clients
import Control.Concurrent.STM
import qualified Data.Set as Set

data Env = Env {online :: !(TVar (Set.Set Int)), banned :: !(TVar (Set.Set Int))} -- HOLDER banned

run :: IO ()
run = do
  (x, y) <- atomically ((,) <$> newTVar Set.empty <*> newTVar Set.empty)
  let env = Env x y
      add field key = atomically (modifyTVar' (field env) (Set.insert key)) -- LEAK
  serveAt 9000 $ \(Call n who _) -> do
    add online (who `mod` 700)
    add banned n -- LEAK
  mapM_ (\f -> readTVarIO (f env) >>= print . Set.null) [online, banned]
