-- | Runs the service that is named. Each keeps its state in another style. A
-- leaking one marks the lines that count as its HOLDER, with a word that its name
-- must have, and those that LEAK. The marks are model-labelled.
module Main (main) where

import qualified Accounts
import qualified Actor
import qualified Buckets
import qualified Components
import qualified Global
import qualified Handles
import qualified LazyTotals
import qualified Pipeline
import qualified PureState
import qualified RareWriter
import qualified Reader
import qualified Rooms
import qualified Subscribers
import qualified Watchers
import qualified Wildcards
import qualified Window
import qualified Workers
import System.Environment (getArgs)
import System.Exit (die)

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["Accounts"] -> Accounts.run
    ["Actor"] -> Actor.run
    ["Buckets"] -> Buckets.run
    ["Components"] -> Components.run
    ["Global"] -> Global.run
    ["Handles"] -> Handles.run
    ["LazyTotals"] -> LazyTotals.run
    ["Pipeline"] -> Pipeline.run
    ["PureState"] -> PureState.run
    ["RareWriter"] -> RareWriter.run
    ["Reader"] -> Reader.run
    ["Rooms"] -> Rooms.run
    ["Subscribers"] -> Subscribers.run
    ["Watchers"] -> Watchers.run
    ["Wildcards"] -> Wildcards.run
    ["Window"] -> Window.run
    ["Workers"] -> Workers.run
    _ -> die "usage: Main SERVICE"
