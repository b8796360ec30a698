-- | A top-level table of symbols, which is given names that never repeat.
module Interned (run) where

import Clients
import Data.IORef
import qualified Data.Map.Strict as Map
import System.IO.Unsafe (unsafePerformIO)

symbolTable :: IORef (Map.Map String Int) -- HOLDER symbolTable
symbolTable = unsafePerformIO (newIORef Map.empty)
{-# NOINLINE symbolTable #-}

intern :: String -> IO Int
intern name = atomicModifyIORef' symbolTable $ \known -> -- LEAK
  case Map.lookup name known of
    Just number -> (known, number)
    Nothing -> (Map.insert name (Map.size known) known, Map.size known) -- LEAK

run :: IO ()
run = do
  serveAt 4000 $ \call -> do
    mapM_ intern ["let", "in", "where"]
    _ <- intern ("tmp" ++ show (serial call)) -- LEAK
    pure ()
  readIORef symbolTable >>= print . (> 0) . Map.size
