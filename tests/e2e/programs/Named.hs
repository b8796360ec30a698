-- | Fills holders of every kind by known amounts, collects, and waits for the
-- end of its input.
module Main (main) where

import Control.Concurrent
import Control.Monad
import Data.IORef
import qualified Data.Map.Strict as Map
import GHC.Conc
import System.Environment (getArgs)
import System.IO (isEOF)
import System.Mem (performMajorGC)

data Left' = Left' !Int !Int

data Right' = Right' !Int !Int

data Both = Both !Int !Int

data Kept = Kept !Int !Int

data Env = Env {left :: IORef [Left'], right :: IORef [Right'], first :: TVar [Both], second :: TVar [Both]}

data Tables = Tables {passing :: !(Map.Map Int Kept), staying :: !(Map.Map Int Kept)}

newEnv :: IO Env
newEnv = Env <$> newIORef [] <*> newIORef [] <*> newTVarIO [] <*> newTVarIO [] -- MADE

push :: TVar [a] -> a -> STM ()
push cell item = readTVar cell >>= writeTVar cell . (item :)

serve :: Env -> MVar Tables -> Int -> IO ()
serve env tables n = do
  modifyIORef' (left env) . (:) $! Left' n n -- LEFT
  when (even n) (modifyIORef' (right env) . (:) $! Right' n n)
  both <- pure $! Both n n
  atomically (push (first env) both >> push (second env) both)
  modifyMVar_ tables $ \t -> pure $! t {passing = Map.insert n (Kept n n) (passing t)}
  modifyMVar_ tables $ \t -> pure $! t {staying = Map.insert n (Kept n 0) (staying t)} -- BUSY
  when (n `mod` 4 == 0) . modifyMVar_ tables $ \t ->
    pure $! t {staying = Map.insert (-n) (Kept n 1) (staying t)} -- RARE
  modifyMVar_ tables $ \t -> pure $! t {passing = Map.delete (n - 9) (passing t), staying = Map.delete (n - 9) (staying t)}

waiter :: MVar () -> IO () -- ENTRY
waiter gate = readMVar gate >> yield

main :: IO ()
main = do
  secret <- concat <$> getArgs
  env <- newEnv
  tables <- newMVar (Tables Map.empty Map.empty) -- TABLES
  gate <- newEmptyMVar
  stop <- newTVarIO False
  waiting <- replicateM 30 (forkIO (waiter gate)) -- FORK
  guests <- replicateM 7 (forkIO (atomically (readTVar stop >>= (`unless` retry))))
  forM_ guests (`labelThread` ("guest " ++ secret))
  forM_ [10 .. 20009] $ \n -> serve env tables n >> when (n `mod` 5000 == 0) performMajorGC
  let isBlocked thread = (/= ThreadRunning) <$> threadStatus thread
      settle = mapM isBlocked (waiting ++ guests) >>= \all' -> unless (and all') (yield >> settle)
  settle
  performMajorGC
  _ <- isEOF
  putMVar gate ()
  atomically (writeTVar stop True)
  mapM_ (>>= print) [length <$> readIORef (left env), length <$> readIORef (right env), length . staying <$> readMVar tables]
  mapM_ (readTVarIO >=> print . length) [first env, second env]
