-- | Two lines add to one table. What the busy one adds is removed again.
module RareWriter (run) where

import Control.Concurrent.MVar
import Control.Monad (when)
import qualified Data.Map.Strict as Map
import Traffic

data Job = Job {owner :: !Int, attempts :: [Int]}

work :: MVar (Map.Map Int Job) -> Request -> IO ()
work table (Request n who) = do
  before <- takeMVar table
  putMVar table $! Map.insert n (Job who [1]) before
  when (who `mod` 5 == 0) $ do
    running <- takeMVar table
    putMVar table $! Map.insert (negate n) (Job who [1, n]) running -- LEAK
  after <- takeMVar table
  putMVar table $! Map.delete (n - 50) after

run :: IO ()
run = do
  jobs <- newMVar Map.empty -- HOLDER jobs
  serve (work jobs)
  readMVar jobs >>= print . sum . fmap (\job -> owner job + length (attempts job))
