-- | Leak: a loop has work left to do after it calls itself.
module DeepStack (run) where

import Control.Monad (when)
import Tick

serve :: Int -> IO Int
serve 0 = pure 0
serve request = do
  when (request `mod` 2000 == 0) pause
  served <- serve (request - 1) -- LEAK HOLDER
  pure $! served + request

run :: IO ()
run = serve (2000 * length ticks) >>= print
