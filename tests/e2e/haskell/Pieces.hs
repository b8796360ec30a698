{-# LANGUAGE ScopedTypeVariables #-}

-- | What generated programs are made of. Each piece stirs the runtime in its own
-- way, and gives the same result however threads and collections fall.
module Pieces where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Exception
import Control.Monad
import Data.Array.IO (IOArray, getElems, newArray, writeArray)
import qualified Data.ByteString.Char8 as Bytes
import Data.IORef
import Data.List (foldl', partition)
import qualified Data.Map as Map
import qualified Data.Text as Text
import Foreign (Ptr, deRefStablePtr, finalizerFree, freeStablePtr, mallocBytes, newForeignPtr, newStablePtr, peek, poke, withForeignPtr)
import Foreign.C (CInt (..))
import GHC.Compact (compact, getCompact)
import GHC.Conc (labelThread, par, pseq)
import System.IO.Unsafe (unsafeInterleaveIO)
import System.Mem (performMajorGC, performMinorGC)
import System.Mem.Weak (deRefWeak)
import System.Timeout (timeout)

type Action = Int -> IO Int

foreign import ccall safe "usleep" sleepSafely :: CInt -> IO CInt

foreign import ccall safe "abs" absSafely :: CInt -> IO CInt

mix :: Int -> Int -> Int
mix a b = (a * 31 + b) `mod` 1000003

tree, deep, selectors, slices, texts, bignum, sparks :: Int -> Int -> Int
tree size x = foldl' mix 0 (Map.fromListWith (+) [((i * 7919 + x) `mod` 1009, i) | i <- [1 .. size]])
deep size x = foldr mix x [1 .. 10 * size]
selectors size x = let (as, bs) = partition even [x .. x + 3 * size] in foldl' mix (sum as) bs
slices size x = foldl' mix 0 (map Bytes.length (Bytes.words (Bytes.pack (unwords (map show [x .. x + size])))))
texts size x = Text.length (Text.concat [Text.take 3 (Text.replicate (i `mod` 50) (Text.pack (show x))) | i <- [1 .. size]])
bignum size x = fromInteger (product [toInteger x + 1 .. toInteger (x + size `div` 4)] `mod` 1000003)
sparks size x = let (a, b) = (tree size x, deep size x) in a `par` b `pseq` mix a b

spawn :: (IO () -> IO ThreadId) -> IO Int -> IO (IO Int)
spawn fork work = do
  result <- newEmptyMVar
  thread <- fork (work >>= evaluate >>= putMVar result)
  labelThread thread "worker"
  pure (takeMVar result)

inTurn, together, onCapabilities, caught, transacted, lazily :: Action -> Action -> Action
inTurn a b = a >=> b
together a b x = mapM (spawn forkIO) [a x, b x] >>= fmap sum . sequence
onCapabilities a b x = zipWithM (spawn . forkOn) [0, 1] [a x, b x] >>= fmap sum . sequence
caught a b x = (a x >>= throwIO . ErrorCall . show) `catch` \(ErrorCall y) -> b (read y)
transacted a b x = do
  total <- newTVarIO (0 :: Int, 0)
  forM_ [a, b] $ \act -> forkIO (act x >>= \y -> atomically (modifyTVar total (\(n, s) -> (n + 1, s + y))))
  atomically (readTVar total >>= \(n, s) -> s <$ check (n == 2))
lazily a b x = liftM2 mix (unsafeInterleaveIO (a x)) (b x)

inArray, inRegion, weakly, stably, natively, abandoning, killing, interrupted, pausing, calling, collecting, masked :: Action -> Action
inArray a x = do
  slots <- newArray (0, 2000) x :: IO (IOArray Int Int)
  y <- a x
  forM_ [0, 7 .. 2000] $ \i -> writeArray slots i (mix i y)
  foldl' mix 0 <$> getElems slots
inRegion a x = compact [x .. x + 500] >>= \region -> mix (sum (getCompact region)) <$> a x
weakly a x = do
  replicateM_ 50 (newIORef x >>= \dropped -> mkWeakIORef dropped (pure ()))
  kept <- newIORef x
  weak <- mkWeakIORef kept (pure ())
  y <- a x
  alive <- deRefWeak weak
  mix (maybe 0 (const y) alive) <$> readIORef kept
stably a x = bracket (newStablePtr [x .. x + 100]) freeStablePtr $ \pointer -> liftM2 mix (a x) (sum <$> deRefStablePtr pointer)
natively a x = do
  buffer <- (mallocBytes 4096 :: IO (Ptr Int)) >>= newForeignPtr finalizerFree
  withForeignPtr buffer $ \pointer -> poke pointer x >> liftM2 mix (a x) (peek pointer)
abandoning a x = do
  never <- newEmptyMVar
  stuck <- forkIO (uninterruptibleMask_ (takeMVar never))
  replicateM_ 5 (forkIO (takeMVar never) >> forkIO (atomically retry))
  yield >> forkIO (killThread stuck) >> a x
killing a x = bracket (forkIOWithUnmask (\unmask -> unmask (forM_ [x ..] (\y -> evaluate (tree 100 y) >> yield)))) killThread (const (a x))
interrupted a x = let y = deep 2000 x in timeout 200 (evaluate y) >> a y
pausing a x = threadDelay 2000 >> sleepSafely 500 >> a x
calling a x = foldM (\y _ -> fromIntegral <$> absSafely (fromIntegral y)) x [1 .. 100 :: Int] >>= a
collecting a x = (if even x then performMajorGC else performMinorGC) >> a x
masked a = mask_ . a

-- | Keeps every result alive as a thunk until the end.
repeatedly :: Int -> Action -> IO ()
repeatedly rounds action = do
  results <- newIORef Map.empty
  forM_ [1 .. rounds] $ \x -> action x >>= \y -> y `seq` modifyIORef results (Map.insert x (show y))
  readIORef results >>= mapM_ putStrLn
