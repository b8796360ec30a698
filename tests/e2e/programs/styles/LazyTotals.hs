-- | A table of fixed size whose values are sums that nothing evaluates.
module LazyTotals (run) where

import Control.Concurrent.STM
import qualified Data.Map as Map
import Traffic

newtype Meter = Meter {usage :: TVar (Map.Map Int Int)} -- HOLDER usage

charge :: Meter -> Request -> STM ()
charge meter (Request n who) =
  modifyTVar' (usage meter) $
    Map.adjust (+ n) (who `mod` 64) -- LEAK

run :: IO ()
run = do
  meter <- Meter <$> newTVarIO (Map.fromList [(key, 0) | key <- [0 .. 63]]) -- HOLDER
  serve (atomically . charge meter)
  readTVarIO (usage meter) >>= print . sum
