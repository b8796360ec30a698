-- | A real heap: a GHC API session that has compiled the given modules, with a
-- census of it several times over.
module Main (main) where

import Control.Monad (replicateM_)
import Control.Monad.IO.Class (liftIO)
import Foreign.StablePtr (newStablePtr)
import GHC
import GHC.Profiling (requestHeapCensus)
import System.Environment (getArgs)
import System.Mem (performMajorGC)

main :: IO ()
main = do
  libdir : arguments <- getArgs
  runGhc (Just libdir) $ do
    logger <- getLogger
    defaults <- getSessionDynFlags
    (flags, files, _) <- parseDynamicFlags logger defaults (map noLoc arguments)
    _ <- setSessionDynFlags flags
    mapM (\file -> guessTarget (unLoc file) Nothing Nothing) files >>= setTargets
    Succeeded <- load LoadAllTargets
    _ <- getSession >>= liftIO . newStablePtr
    liftIO (replicateM_ 15 (requestHeapCensus >> performMajorGC))
