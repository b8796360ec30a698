-- | The pace that every program here keeps: about a second and a half.
module Tick (ticks, pause) where

import Control.Concurrent (threadDelay)

ticks :: [Int]
ticks = [1 .. 150]

pause :: IO ()
pause = threadDelay 8000
