{-# LANGUAGE RankNTypes #-}

-- | One state in one cell, changed through lenses.
module Lenses (run) where

import Clients
import Control.Concurrent.STM
import Data.Functor.Identity
import qualified Data.Map.Strict as Map

data State = State
  { _peers :: !(Map.Map Int Double),
    _gossip :: !(Map.Map Int Double) -- HOLDER gossip
  }

type Lens s a = forall f. Functor f => (a -> f a) -> s -> f s

peers, gossip :: Lens State (Map.Map Int Double)
peers f s = (\x -> s {_peers = x}) <$> f (_peers s)
gossip f s = (\x -> s {_gossip = x}) <$> f (_gossip s)

change :: TVar s -> Lens s a -> (a -> a) -> IO ()
change cell lens f = atomically (modifyTVar' cell (runIdentity . lens (Identity . f)))

run :: IO ()
run = do
  state <- newTVarIO (State Map.empty Map.empty)
  serveAt 9000 $ \(Call n who now) -> do
    change state peers (Map.insert (who `mod` 800) now)
    change state gossip (Map.insert n now) -- LEAK
  readTVarIO state >>= \s -> print (Map.null (_peers s), Map.null (_gossip s))
