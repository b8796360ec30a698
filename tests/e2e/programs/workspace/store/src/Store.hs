-- | A table of orders, in another package than the programs that fill it.
module Store (Store, newStore, add, remove, size) where

import Data.IORef
import qualified Data.IntMap.Strict as IntMap

newtype Store = Store {orders :: IORef (IntMap.IntMap [Int])}

newStore :: IO Store
newStore = Store <$> newIORef IntMap.empty

add :: Store -> Int -> IO ()
add store key = modifyIORef' (orders store) (IntMap.insert key [key])

remove :: Store -> Int -> IO ()
remove store key = modifyIORef' (orders store) (IntMap.delete key)

size :: Store -> IO Int
size store = length <$> readIORef (orders store)
