-- | A list that seems bounded, but whose `take` nothing ever evaluates.
module RecentErrors (run) where

import Clients
import Control.Concurrent.STM

data Status = Status
  { total :: !(TVar Int),
    lastErrors :: !(TVar [String]) -- HOLDER lastErrors
  }

run :: IO ()
run = do
  status <- Status <$> newTVarIO 0 <*> newTVarIO []
  serveAt 9000 $ \call -> atomically $ do
    modifyTVar' (total status) (+ 1)
    modifyTVar' (lastErrors status) (\old -> take 10 (show (caller call) : old)) -- LEAK
  readTVarIO (lastErrors status) >>= print . length
