-- | Healthy: a window of the latest requests, each with a cell of its own.
module Window (run) where

import Data.IORef
import qualified Data.IntMap.Strict as IntMap
import Traffic

data Call = Call {caller :: !Int, progress :: !(IORef [Int])}

run :: IO ()
run = do
  calls <- newIORef IntMap.empty
  serve $ \(Request n who) -> do
    call <- Call who <$> newIORef [n]
    modifyIORef' (progress call) (caller call :)
    modifyIORef' calls (IntMap.insert n call . IntMap.delete (n - 5000))
  readIORef calls >>= print . length
