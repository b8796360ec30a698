-- | Reads ENTRIES and ROUNDS. Fills a table, replaces its entries for so many
-- rounds, says "ready", and waits for the end of its input.
module Main (main) where

import Control.Monad (forM_)
import Data.IORef (modifyIORef', newIORef, readIORef)
import qualified Data.IntMap.Strict as IntMap
import System.IO (hFlush, isEOF, stdout)

data Session = Session !Int !Int

main :: IO ()
main = do
  [entries, rounds] <- map read . words <$> getLine
  sessions <- newIORef IntMap.empty
  forM_ [0 .. entries * (rounds + 1) - 1] $ \step -> do
    let (turn, key) = step `divMod` entries
    modifyIORef' sessions (IntMap.insert key (Session key turn))
  putStrLn "ready"
  hFlush stdout
  _ <- isEOF
  print . IntMap.size =<< readIORef sessions
