-- | Behaves as its argument says, in the ways that real services do.
module Main (main) where

import Control.Concurrent (threadDelay)
import Control.Exception (evaluate)
import Control.Monad (forM_, replicateM_)
import Data.IORef (modifyIORef', newIORef, readIORef)
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)
import System.Exit (ExitCode (..), exitWith)
import System.IO (hFlush, stdout)
import System.Mem (performMajorGC)
import System.Posix.Process (executeFile, exitImmediately, forkProcess, getProcessStatus)

data Request = Request !Int !Int

say :: String -> IO ()
say line = putStrLn line >> hFlush stdout

-- | Keeps 1000 more requests every 5 ms.
grow :: Int -> IO ()
grow rounds = do
  kept <- newIORef []
  forM_ [1 .. rounds] $ \batch -> do
    forM_ [1 .. 1000] $ \n -> evaluate (Request batch n) >>= \r -> modifyIORef' kept (r :)
    threadDelay 5000
  readIORef kept >>= say . show . length

forkAndWait :: IO () -> IO ()
forkAndWait child = forkProcess child >>= getProcessStatus True False >>= say . show

-- | Collects often, over a heap that takes a while to walk.
churn :: IO ()
churn = do
  table <- evaluate (Map.fromDistinctAscList [(n, n) | n <- [1 .. 400000 :: Int]])
  replicateM_ 30 performMajorGC
  say (show (sum table))

doze :: Int -> IO ()
doze rounds = replicateM_ rounds (threadDelay 10000)

-- | Keeps 40 MB for no longer than it takes to make them.
spike :: Int -> IO ()
spike first = say (show (sum numbers + length numbers))
  where
    numbers = [first .. 1000000]

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["grow", rounds] -> grow (read rounds)
    ["sleep"] -> say "ready" >> threadDelay 60000000
    ["doze"] -> doze 100
    ["churn"] -> churn
    ["spike"] -> doze 20 >> spike (length arguments) >> doze 20
    ["become", program] -> grow 50 >> executeFile program False [] Nothing
    ["fork"] -> replicateM_ 5 (forkAndWait (performMajorGC >> grow 3) >> performMajorGC)
    ["fail"] -> performMajorGC >> exitWith (ExitFailure 7)
    ["quit"] -> performMajorGC >> exitImmediately ExitSuccess
    "spawn" : program : rest -> forkAndWait (executeFile program True rest Nothing)
    _ -> pure ()
