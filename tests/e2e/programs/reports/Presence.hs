-- | A record in one TVar. Leaving clears two of its three indexes.
module Presence (run) where

import Clients
import Control.Concurrent.STM
import Control.Monad
import qualified Data.IntSet as IntSet
import qualified Data.Map.Strict as Map

data Member = Member {nick :: !String, room :: !Int}

data World = World
  { members :: !(Map.Map Int Member),
    byRoom :: !(Map.Map Int IntSet.IntSet),
    byNick :: !(Map.Map String Int) -- HOLDER byNick
  }

enter :: Int -> Member -> World -> World
enter key who w =
  w
    { members = Map.insert key who (members w),
      byRoom = Map.insertWith IntSet.union (room who) (IntSet.singleton key) (byRoom w),
      byNick = Map.insert (nick who) key (byNick w) -- LEAK
    }

leave :: Int -> World -> World
leave key w = case Map.lookup key (members w) of
  Nothing -> w
  Just who ->
    w
      { members = Map.delete key (members w),
        byRoom = Map.adjust (IntSet.delete key) (room who) (byRoom w)
      }

run :: IO ()
run = do
  world <- newTVarIO (World Map.empty Map.empty Map.empty)
  serveAt 4000 $ \(Call n who _) -> atomically $ do
    modifyTVar' world (enter n (Member ("guest" ++ show n) (who `mod` 20))) -- LEAK
    when (n >= 500) (modifyTVar' world (leave (n - 500)))
  readTVarIO world >>= print . (> 0) . Map.size . byNick
