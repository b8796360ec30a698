-- | A fixed set of rooms, each with cells of its own. Their history is kept.
module Rooms (run) where

import Control.Monad (forM)
import Data.IORef
import qualified Data.IntMap.Strict as IntMap
import qualified Data.IntSet as IntSet
import Traffic

data Room = Room
  { members :: !(IORef IntSet.IntSet),
    history :: !(IORef [Request]) -- HOLDER history
  }

newRoom :: IO Room
newRoom = Room <$> newIORef IntSet.empty <*> newIORef [] -- HOLDER

say :: Room -> Request -> IO ()
say room request = do
  modifyIORef' (members room) (IntSet.insert (client request `mod` 40))
  modifyIORef' (history room) (request :) -- LEAK

run :: IO ()
run = do
  rooms <- IntMap.fromList <$> forM [0 .. 499] (\key -> (,) key <$> newRoom)
  serve $ \request -> say (rooms IntMap.! (client request `mod` 500)) request
  mapM (fmap length . readIORef . history) rooms >>= print . sum
