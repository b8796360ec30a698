-- | Runs the program that is named. Each is a module, so that one build serves
-- all. A leaking one marks its lines LEAK and HOLDER; these are model-labelled.
module Main (main) where

import qualified Backlog
import qualified BoundedCache
import qualified Caf
import qualified Channel
import qualified Conversion
import qualified DeepStack
import qualified LazyCounter
import qualified LazyWriter
import qualified ListHead
import qualified Memo
import qualified Noise
import qualified Phases
import qualified Registry
import qualified SlowLeak
import qualified StablePointers
import qualified Threads
import qualified UnderSawtooth
import System.Environment (getArgs)
import System.Exit (die)

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["Backlog"] -> Backlog.run
    ["BoundedCache"] -> BoundedCache.run
    ["Caf"] -> Caf.run
    ["Channel"] -> Channel.run
    ["Conversion"] -> Conversion.run
    ["DeepStack"] -> DeepStack.run
    ["LazyCounter"] -> LazyCounter.run
    ["LazyWriter"] -> LazyWriter.run
    ["ListHead"] -> ListHead.run
    ["Memo"] -> Memo.run
    ["Noise"] -> Noise.run
    ["Phases"] -> Phases.run
    ["Registry"] -> Registry.run
    ["SlowLeak"] -> SlowLeak.run
    ["StablePointers"] -> StablePointers.run
    ["Threads"] -> Threads.run
    ["UnderSawtooth"] -> UnderSawtooth.run
    _ -> die "usage: Main PROGRAM"
