-- | Lists inside a map of fixed size, in a field of a record in an MVar.
module Attempts (run) where

import Clients
import Control.Concurrent.MVar
import qualified Data.Map.Strict as Map

data Limits = Limits {allowed :: !Int, attempts :: !(Map.Map Int [Double])} -- HOLDER attempts

newtype Env = Env {limits :: MVar Limits}

run :: IO ()
run = do
  env <- Env <$> newMVar (Limits 0 Map.empty)
  serveAt 9000 $ \(Call _ who now) -> do
    old <- takeMVar (limits env)
    let more = Map.insertWith (++) (who `mod` 100) [now] (attempts old) -- LEAK
    putMVar (limits env) $! old {allowed = allowed old + 1, attempts = more} -- LEAK
  readMVar (limits env) >>= print . (> 0) . sum . fmap length . attempts
