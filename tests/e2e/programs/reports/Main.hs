-- | Runs the service that is named. Each is modelled on a kind of report that
-- users of profilers make. The marks are as in ../styles, and model-labelled.
module Main (main) where

import qualified AuditTrail
import qualified Cleanups
import qualified DeadLetters
import qualified Flushed
import qualified Generations
import qualified Interned
import qualified Labels
import qualified LazyCounter
import qualified LeastRecent
import qualified Nonces
import qualified Presence
import qualified RecentErrors
import qualified Reindexed
import qualified Replies
import qualified Retries
import qualified Scheduler
import qualified Shards
import qualified Sleepers
import qualified Snapshots
import qualified Tenants
import qualified Watchdogs
import System.Environment (getArgs)
import System.Exit (die)

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["AuditTrail"] -> AuditTrail.run
    ["Cleanups"] -> Cleanups.run
    ["DeadLetters"] -> DeadLetters.run
    ["Flushed"] -> Flushed.run
    ["Generations"] -> Generations.run
    ["Interned"] -> Interned.run
    ["Labels"] -> Labels.run
    ["LazyCounter"] -> LazyCounter.run
    ["LeastRecent"] -> LeastRecent.run
    ["Nonces"] -> Nonces.run
    ["Presence"] -> Presence.run
    ["RecentErrors"] -> RecentErrors.run
    ["Reindexed"] -> Reindexed.run
    ["Replies"] -> Replies.run
    ["Retries"] -> Retries.run
    ["Scheduler"] -> Scheduler.run
    ["Shards"] -> Shards.run
    ["Sleepers"] -> Sleepers.run
    ["Snapshots"] -> Snapshots.run
    ["Tenants"] -> Tenants.run
    ["Watchdogs"] -> Watchdogs.run
    _ -> die "usage: Main SERVICE"
