-- | A table in eight shards, beside a large constant one.
module Shards (run) where

import Clients
import Control.Concurrent.MVar
import Control.Monad
import Data.Array
import qualified Data.IntMap.Strict as IntMap

data Store = Store
  { prices :: !(IntMap.IntMap Int),
    orderShards :: !(Array Int (MVar (IntMap.IntMap (Int, Int)))) -- HOLDER orderShards
  }

place :: Store -> Call -> IO ()
place store (Call n who _) = do
  let price = IntMap.findWithDefault 0 (who `mod` 80000) (prices store)
  price `seq` modifyMVar_ (orderShards store ! (n `mod` 8)) $ \orders -> -- LEAK
    pure $! IntMap.insert n (who, price) orders -- LEAK

run :: IO ()
run = do
  shards <- replicateM 8 (newMVar IntMap.empty)
  let store = Store (IntMap.fromList [(n, 3 * n) | n <- [1 .. 80000]]) (listArray (0, 7) shards)
  serveAt 6000 (place store)
  forM (elems (orderShards store)) (fmap IntMap.size . readMVar) >>= print . (> 0) . sum
