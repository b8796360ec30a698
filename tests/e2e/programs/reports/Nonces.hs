-- | A set in an MVar, changed with modifyMVar, which also gives an answer.
module Nonces (run) where

import Clients
import Control.Concurrent.MVar
import Control.Monad
import qualified Data.Map.Strict as Map
import qualified Data.Set as Set

data Guard = Guard
  { strikes :: !(MVar (Map.Map Int Int)),
    usedNonces :: !(MVar (Set.Set (Int, Int))) -- HOLDER usedNonces
  }

isFresh :: Guard -> (Int, Int) -> IO Bool
isFresh g nonce = modifyMVar (usedNonces g) $ \used -> -- LEAK
  if nonce `Set.member` used
    then pure (used, False)
    else let more = Set.insert nonce used in more `seq` pure (more, True) -- LEAK

run :: IO ()
run = do
  g <- Guard <$> newMVar Map.empty <*> newMVar Set.empty
  serveAt 9000 $ \call -> do
    fresh <- isFresh g (caller call, serial call) -- LEAK
    when fresh $ modifyMVar_ (strikes g) (\m -> pure $! Map.insertWith (+) (caller call `mod` 300) 1 m)
  readMVar (usedNonces g) >>= print . Set.size
  readMVar (strikes g) >>= print . Map.size
