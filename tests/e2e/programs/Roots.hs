{-# LANGUAGE MagicHash #-}
{-# LANGUAGE UnboxedTuples #-}

-- | Keeps 1,000 records of each type below alive by one route only, and then
-- collects.
module Main (main) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.IORef
import Foreign.StablePtr
import GHC.Conc
import GHC.Exts
import GHC.IO (IO (..))
import System.IO.Unsafe (unsafeInterleaveIO, unsafePerformIO)
import System.Mem (performMajorGC)
import System.Mem.Weak

data InGlobal = InGlobal !Int !Int

data InStable = InStable !Int !Int

data InWeak = InWeak !Int !Int

data InFrame = InFrame !Int !Int

data InThread = InThread !Int !Int

data InTVar = InTVar !Int !Int

data InArray = InArray !Int !Int

data InPartial = InPartial !Int !Int

data InFrozen = InFrozen !Int !Int

data InOwner = InOwner !Int !Int

data Owner = Owner !Int [InOwner]

data Slots = Slots (MutableArray# RealWorld [InArray])

plant :: Int -> (Int -> Int -> a) -> IO [a]
plant count make = do
  unknown <- getNumCapabilities
  forM [1 .. count] (evaluate . make unknown)
{-# NOINLINE plant #-}

use :: a -> IO ()
use value = newStablePtr value >>= freeStablePtr
{-# NOINLINE use #-}

global :: IORef [InGlobal]
global = unsafePerformIO (newIORef [])
{-# NOINLINE global #-}

useGlobal :: IO ()
useGlobal = readIORef global >>= use
{-# NOINLINE useGlobal #-}

-- | Spread over more elements than the trace takes in one visit.
spread :: IO Slots
spread = do
  Slots array <- IO $ \s0 -> case newArray# 5000# [] s0 of
    (# s1, made #) -> (# s1, Slots made #)
  forM_ [4, 9 .. 4999] $ \(I# at) -> do
    records <- plant 1 InArray
    IO $ \s -> (# writeArray# array at records s, () #)
  pure (Slots array)

-- | Only an unknown function is applied partially at run time.
partial :: IO (Int -> IO ())
partial = do
  function <- newIORef (\records n -> use records >> print n) >>= readIORef
  records <- plant 1000 InPartial
  evaluate (function records)

-- | A computation that was interrupted leaves its stack in the heap.
frozen :: IO ()
frozen = do
  started <- newEmptyMVar
  never <- newEmptyMVar
  suspended <- unsafeInterleaveIO $ do
    records <- plant 1000 InFrozen
    putMVar started ()
    () <- takeMVar never
    use records
  thread <- forkIO (evaluate suspended)
  takeMVar started >> yield >> killThread thread
  void (newStablePtr (suspended, never))

main :: IO ()
main = do
  plant 1000 InGlobal >>= writeIORef global
  _ <- plant 1000 InStable >>= newStablePtr
  key <- newIORef ()
  _ <- plant 1000 InWeak >>= \records -> mkWeakIORef key (use records) :: IO (Weak (IORef ()))
  inFrame <- plant 1000 InFrame
  gate <- newEmptyMVar
  _ <- forkIO (plant 1000 InThread >>= \records -> putMVar gate () >> putMVar gate () >> putMVar gate () >> use records)
  takeMVar gate
  inTVar <- plant 1000 InTVar >>= newTVarIO
  _ <- spread >>= newStablePtr
  _ <- partial >>= newStablePtr
  frozen
  _ <- plant 1000 InOwner >>= evaluate . Owner 1 >>= newStablePtr
  performMajorGC
  use (key, inFrame, gate, inTVar)
  useGlobal
