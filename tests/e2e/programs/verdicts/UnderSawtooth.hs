-- | Leak: each flush of a buffer leaves a few of its rows in an archive.
module UnderSawtooth (run) where

import Control.Monad (forM_, when)
import Data.IORef
import Tick

data Rows = End | Row !Int !Rows

push :: IORef Rows -> Int -> IO ()
push rows value = modifyIORef' rows (Row value) -- LEAK
{-# NOINLINE push #-}

total :: Int -> Rows -> Int
total sofar End = sofar
total sofar (Row value rest) = (total $! sofar + value) rest

run :: IO ()
run = do
  buffer <- newIORef End
  archive <- newIORef End -- HOLDER
  forM_ ticks $ \t -> do
    pause
    forM_ [1 .. 4000] (push buffer)
    when (t `mod` 21 == 0) $ do
      flushed <- total 0 <$> readIORef buffer
      writeIORef buffer End
      forM_ [1 .. 12000] (push archive . (+ flushed))
  readIORef archive >>= print . total 0
