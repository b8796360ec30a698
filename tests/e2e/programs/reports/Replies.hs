-- | Each call waits on a cell of its own. Those that time out stay in the table.
module Replies (run) where

import Clients
import Control.Concurrent.STM
import Control.Monad
import qualified Data.IntMap.Strict as IntMap

data Connection = Connection
  { nextTag :: TVar Int,
    awaiting :: TVar (IntMap.IntMap (TMVar String)) -- HOLDER awaiting
  }

send :: Connection -> STM Int
send link = do
  tag <- readTVar (nextTag link)
  writeTVar (nextTag link) $! tag + 1
  slot <- newEmptyTMVar
  table <- readTVar (awaiting link)
  writeTVar (awaiting link) $! IntMap.insert tag slot table -- LEAK
  pure tag

answer :: Connection -> Int -> STM ()
answer link tag = do
  table <- readTVar (awaiting link)
  forM_ (IntMap.lookup tag table) (`putTMVar` "done")
  writeTVar (awaiting link) $! IntMap.delete tag table

run :: IO ()
run = do
  link <- atomically (Connection <$> newTVar 0 <*> newTVar IntMap.empty)
  serveAt 12000 $ \call -> do
    tag <- atomically (send link) -- LEAK
    unless (caller call `mod` 4 == 0) (atomically (answer link tag))
  readTVarIO (awaiting link) >>= print . IntMap.size
