-- | A map of topics to lists of queues. Unsubscribing leaves the empty topic.
module Subscriptions (run) where

import Clients
import Control.Concurrent.STM
import qualified Data.Map.Strict as Map

data Hub = Hub {topics :: TVar (Map.Map String [TQueue Int]), sent :: TVar Int} -- HOLDER topics

newHub :: STM Hub
newHub = do
  t <- newTVar mempty
  s <- newTVar 0
  return (Hub t s)

run :: IO ()
run = do
  hub <- atomically newHub
  serveAt 5000 $ \(Call n _ _) -> do
    let topic = "reply/" ++ show n
    queue <- newTQueueIO
    atomically $ modifyTVar' (topics hub) $ Map.insertWith (++) topic [queue] -- LEAK
    atomically $ modifyTVar' (sent hub) (+ 1)
    atomically $ modifyTVar' (topics hub) $ Map.adjust (filter (/= queue)) topic -- LEAK
  readTVarIO (topics hub) >>= print . Map.null
