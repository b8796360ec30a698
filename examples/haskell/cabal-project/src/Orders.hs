module Orders (Order (..), loadOrders, orderCount) where

import Control.Exception (evaluate)
import Heapcensus (marker)
import Language.Haskell.TH (Exp, Q, integerL, litE, runIO)

data Order = Order {number :: !Int, cents :: !Int}

loadOrders :: Int -> IO [Order]
loadOrders count = do
  marker "loading"
  mapM (\n -> evaluate (Order n (n `mod` 100))) [1 .. count]

-- | Code that calls heapcensus may run in a splice, where it records nothing.
orderCount :: Q Exp
orderCount = do
  orders <- runIO (loadOrders 5000)
  litE (integerL (toInteger (length orders)))
