-- | The record is put together by a pure function from its cells.
module Builder (run) where

import Clients
import Data.IORef
import qualified Data.IntMap.Strict as IntMap

type Table = IORef (IntMap.IntMap [Int])

data Env = Env {envOpen :: Table, envClosed :: Table} -- HOLDER envClosed

assemble :: Table -> Table -> Env
assemble a b = Env {envOpen = a, envClosed = b}

note :: Table -> Int -> Int -> IO ()
note table key value = atomicModifyIORef' table (\m -> (IntMap.insert key [value] m, ())) -- LEAK

run :: IO ()
run = do
  env <- assemble <$> newIORef IntMap.empty <*> newIORef IntMap.empty
  serveAt 9000 $ \(Call n who _) -> do
    note (envOpen env) (n `mod` 900) who
    note (envClosed env) n who -- LEAK
  mapM_ (\f -> readIORef (f env) >>= print . IntMap.null) [envOpen, envClosed]
