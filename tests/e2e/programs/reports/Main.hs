-- | Runs the service that is named. Each is modelled on a kind of report that
-- users of profilers make. The marks are as in ../styles, and model-labelled.
module Main (main) where

import qualified Appended
import qualified Attempts
import qualified AuditTrail
import qualified Bracketed
import qualified Builder
import qualified Cleanups
import qualified DeadLetters
import qualified Flushed
import qualified Generations
import qualified Interned
import qualified Labels
import qualified LazyCounter
import qualified LazyValues
import qualified LeastRecent
import qualified Lenses
import qualified Locked
import qualified Memoized
import qualified Nested
import qualified Nonces
import qualified Paired
import qualified Presence
import qualified RecentErrors
import qualified Reindexed
import qualified Replies
import qualified Retries
import qualified Scheduler
import qualified Shards
import qualified Sleepers
import qualified Snapshots
import qualified Subscriptions
import qualified Tenants
import qualified Threads
import qualified Watchdogs
import System.Environment (getArgs)
import System.Exit (die)

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["Appended"] -> Appended.run
    ["Attempts"] -> Attempts.run
    ["AuditTrail"] -> AuditTrail.run
    ["Bracketed"] -> Bracketed.run
    ["Builder"] -> Builder.run
    ["Cleanups"] -> Cleanups.run
    ["DeadLetters"] -> DeadLetters.run
    ["Flushed"] -> Flushed.run
    ["Generations"] -> Generations.run
    ["Interned"] -> Interned.run
    ["Labels"] -> Labels.run
    ["LazyCounter"] -> LazyCounter.run
    ["LazyValues"] -> LazyValues.run
    ["LeastRecent"] -> LeastRecent.run
    ["Lenses"] -> Lenses.run
    ["Locked"] -> Locked.run
    ["Memoized"] -> Memoized.run
    ["Nested"] -> Nested.run
    ["Nonces"] -> Nonces.run
    ["Paired"] -> Paired.run
    ["Presence"] -> Presence.run
    ["RecentErrors"] -> RecentErrors.run
    ["Reindexed"] -> Reindexed.run
    ["Replies"] -> Replies.run
    ["Retries"] -> Retries.run
    ["Scheduler"] -> Scheduler.run
    ["Shards"] -> Shards.run
    ["Sleepers"] -> Sleepers.run
    ["Snapshots"] -> Snapshots.run
    ["Subscriptions"] -> Subscriptions.run
    ["Tenants"] -> Tenants.run
    ["Threads"] -> Threads.run
    ["Watchdogs"] -> Watchdogs.run
    _ -> die "usage: Main SERVICE"
