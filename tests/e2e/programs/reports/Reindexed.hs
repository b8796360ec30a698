-- | Healthy: an index is built once halfway through, and another replaced often.
module Reindexed (run) where

import Clients
import Control.Monad
import Data.IORef
import qualified Data.Map.Strict as Map

run :: IO ()
run = do
  search <- newIORef Map.empty
  rates <- newIORef Map.empty
  let table count seed = Map.fromList [(n, n + seed) | n <- [1 .. count :: Int]]
  serveAt 4000 $ \(Call n who _) -> do
    when (n == 7000) (writeIORef search $! table 60000 who)
    when (n `mod` 300 == 0) (writeIORef rates $! table (3000 + who `mod` 3000) who)
  mapM_ (readIORef >=> print . (>= 0) . Map.size) [search, rates]
