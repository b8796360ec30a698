-- | Healthy: a backlog builds up for 60% of the run and is then worked off.
module Backlog (run) where

import Control.Monad (foldM)
import Data.List (foldl')
import Data.Sequence (Seq, (|>))
import qualified Data.Sequence as Seq
import Tick

step :: Seq Int -> Int -> IO (Seq Int)
step jobs t = do
  pause
  pure $! if t <= 90 then foldl' (|>) jobs [t .. t + 1000] else Seq.drop 1500 jobs

run :: IO ()
run = foldM step Seq.empty ticks >>= print . length
