-- | A record of three maps in StateT, with no cell. Leases are never given back.
module PureState (run) where

import Control.Monad.Trans.State.Strict
import qualified Data.Map.Strict as Map
import Traffic

data Pool = Pool
  { waiting :: !(Map.Map Int Int),
    leases :: !(Map.Map Int Int), -- HOLDER leases
    scores :: !(Map.Map Int Int)
  }

grant :: Request -> StateT Pool IO ()
grant (Request n who) = do
  modify' $ \pool -> pool {waiting = Map.insert n who (waiting pool)}
  modify' $ \pool -> pool {leases = Map.insert n who (leases pool)} -- LEAK
  modify' $ \pool -> pool {scores = Map.insertWith (+) (who `mod` 300) 1 (scores pool)}
  modify' $ \pool -> pool {waiting = Map.delete (n - 200) (waiting pool)}

run :: IO ()
run = do
  Pool a b c <- execStateT (serve grant) (Pool Map.empty Map.empty Map.empty)
  print (map length [a, b, c])
