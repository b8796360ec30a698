-- | Forty tenants, each with cells. One cell of each is never emptied.
module Tenants (run) where

import Clients
import Data.IORef
import qualified Data.IntMap.Strict as IntMap
import Data.Traversable (for)

data Tenant = Tenant
  { lastCalls :: IORef (IntMap.IntMap Double),
    usage :: IORef [(Int, Double)] -- HOLDER usage
  }

newTenant :: IO Tenant
newTenant = do
  calls <- newIORef IntMap.empty
  billed <- newIORef []
  pure Tenant {lastCalls = calls, usage = billed}

run :: IO ()
run = do
  tenants <- IntMap.fromList <$> for [0 .. 39] (\n -> (,) n <$> newTenant)
  serveAt 9000 $ \(Call n who now) -> do
    let tenant = tenants IntMap.! (who `mod` 40)
    atomicModifyIORef' (lastCalls tenant) (\m -> (IntMap.insert (n `mod` 16) now m, ()))
    atomicModifyIORef' (usage tenant) (\rows -> ((n, now) : rows, ())) -- LEAK
  for tenants (fmap length . readIORef . usage) >>= print . (> 0) . sum
