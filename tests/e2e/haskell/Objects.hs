{-# LANGUAGE CPP #-}
{-# LANGUAGE MagicHash #-}
{-# LANGUAGE UnboxedTuples #-}

-- | Plants a known number of each awkward kind of object, one kind at a time.
-- A marker names each kind, and a major collection follows while it is live.
module Main (main) where

import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.IORef
import Debug.Trace (traceMarkerIO)
import Foreign.StablePtr (freeStablePtr, newStablePtr)
import GHC.Compact (compact, compactSize)
import GHC.Conc
import GHC.Exts
import GHC.ForeignPtr (mallocPlainForeignPtrBytes)
import GHC.IO (IO (..))
import System.IO (hFlush, stdout)
import System.Mem (performMajorGC)

data Planted = Planted !Int !Int

data Bytes = Bytes (MutableByteArray# RealWorld)

data Slots = Slots (SmallMutableArray# RealWorld ())

collectAs :: String -> IO ()
collectAs name = traceMarkerIO name >> performMajorGC

showing :: String -> IO a -> IO ()
showing name make = do
  performMajorGC
  bracket (make >>= newStablePtr) freeStablePtr (const (collectAs name))

-- | An array of the first size that is shrunk to the second.
bytes :: Int -> Int -> IO Bytes
bytes (I# size) (I# kept) = IO $ \s0 -> case newByteArray# size s0 of
  (# s1, array #) -> case setByteArray# array 0# size 0x55# s1 of
    s2 -> (# shrinkMutableByteArray# array kept s2, Bytes array #)

slots :: Int -> Int -> IO Slots
slots (I# size) (I# kept) = IO $ \s0 -> case newSmallArray# size () s0 of
  (# s1, array #) -> (# shrinkSmallMutableArray# array kept s1, Slots array #)

compacted :: IO ()
compacted = do
  region <- compact [1 .. 100000 :: Int]
  compactSize region >>= print
  showing "compact" (pure region)

untilBlocked :: ThreadId -> IO ()
untilBlocked thread = do
  status <- threadStatus thread
  when (status == ThreadRunning) (yield >> untilBlocked thread)

transactions :: IO ()
transactions = do
  gates <- replicateM 50 (newTVarIO False)
  threads <- forM gates $ \gate -> forkIO (atomically (readTVar gate >>= (`unless` retry)))
  mapM_ untilBlocked threads
  showing "stm" (pure gates)
  mapM_ killThread threads

-- | So many finalizers at once make the collector allocate a large array.
weakPointers :: IO ()
weakPointers = do
  showing "weak" $ replicateM 1000 $ do
    key <- newIORef ()
    weak <- mkWeakIORef key (pure ())
    pure (key, weak)
  collectAs "finalized"

deepStack :: Int -> IO Int
deepStack 0 = 0 <$ collectAs "deep"
deepStack depth = (depth +) <$!> deepStack (depth - 1)
{-# NOINLINE deepStack #-}

deadlocks :: IO ()
deadlocks = do
  woken <- newEmptyMVar
  let stuck = (newEmptyMVar >>= takeMVar) `catch` \BlockedIndefinitelyOnMVar -> putMVar woken ()
  replicateM 100 (forkIO stuck) >>= mapM_ untilBlocked
  collectAs "deadlocked"
  replicateM_ 100 (takeMVar woken)

-- | Killed before they start, they wait in the run queue with no other holder.
killedThreads :: IO ()
killedThreads = replicateM_ 100 (forkIO (pure ()) >>= killThread) >> collectAs "killed"

continuations :: IO ()
#if __GLASGOW_HASKELL__ >= 906
continuations = showing "continuations" (replicateM 20 capture)
  where
    capture = IO $ \s0 -> case newPromptTag# s0 of
      (# s1, tag #) -> prompt# tag (control0# tag (\k s2 -> (# s2, Captured k #))) s1

data Captured
  = Captured ((State# RealWorld -> (# State# RealWorld, Captured #)) -> State# RealWorld -> (# State# RealWorld, Captured #))
#else
continuations = pure ()
#endif

main :: IO ()
main = do
  hFlush stdout
  -- A constant would let GHC make the first record a static one.
  unknown <- getNumCapabilities
  showing "records" $ forM [1 .. 10000] (evaluate . Planted unknown)
  showing "thunks" $ forM [1 .. 7000 :: Integer] (\n -> pure (product [1 .. n]))
  showing "pinned" $ replicateM 1000 (mallocPlainForeignPtrBytes 1000)
  showing "large" $ replicateM 10 (bytes 100000 100000)
  showing "large pinned" $ replicateM 10 (mallocPlainForeignPtrBytes 100000)
  showing "shrunk small" $ replicateM 100 ((,) <$> bytes 800 16 <*> slots 100 2)
  showing "shrunk large" $ (,) <$> bytes 1000000 16 <*> slots 100000 2
  compacted
  killedThreads
  transactions
  weakPointers
  _ <- deepStack 200000
  deadlocks
  continuations
