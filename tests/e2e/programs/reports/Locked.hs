-- | Under one lock, another cell is filled.
module Locked (run) where

import Clients
import Control.Concurrent.MVar
import Data.IORef
import qualified Data.IntMap.Strict as IntMap

data Env = Env
  { balances :: MVar (IntMap.IntMap Int),
    ledger :: IORef [(Int, Int)] -- HOLDER ledger
  }

run :: IO ()
run = do
  env <- Env <$> newMVar IntMap.empty <*> newIORef []
  serveAt 9000 $ \(Call n who _) ->
    modifyMVar_ (balances env) $ \known -> do
      rows <- readIORef (ledger env)
      writeIORef (ledger env) ((n, who) : rows) -- LEAK
      pure $! IntMap.insertWith (+) (who `mod` 500) n known
  readIORef (ledger env) >>= print . null
