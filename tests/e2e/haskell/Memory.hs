{-# LANGUAGE MagicHash #-}
{-# LANGUAGE UnboxedTuples #-}

-- | Fills the process in the way that its argument names.
-- GHC 9.0 names only a function that is exported.
module Main (main, serve) where

import Control.Concurrent
import Control.Exception (bracket, evaluate)
import Control.Monad
import qualified Data.ByteString.Char8 as Bytes
import Data.IORef
import qualified Data.Map.Lazy as Map
import qualified Data.Text as Text
import Foreign hiding (void)
import Foreign.C (CInt (..))
import GHC.Conc (labelThread)
import GHC.Exts
import GHC.IO (IO (..))
import System.Environment (getArgs, getEnv)
import System.IO (hFlush, stdout)
import System.Mem (performMajorGC, performMinorGC)
import System.Mem.Weak (Weak)
import System.Posix.Process (getAnyProcessStatus)
import System.Posix.Signals (Handler (Catch), installHandler, sigCHLD)
import System.IO.Error (tryIOError)

foreign import ccall unsafe "getchar" awaitByte :: IO CInt

foreign import ccall unsafe "raise" raiseSignal :: CInt -> IO CInt

data Kept = Kept !Int !Int

data Dropped = Dropped !Int !Int

data Pair = Pair Kept [Dropped]

keeping :: IO a -> IO b -> IO b
keeping make action = bracket (make >>= newStablePtr) freeStablePtr (const action)

pairOf :: Int -> Pair
pairOf n = Pair (Kept n n) [Dropped n n]
{-# NOINLINE pairOf #-}

-- | A selector thunk, and the pair that it waits for.
selection :: Int -> IO (Kept, Pair)
selection n = pure (kept, pair)
  where
    pair = pairOf n
    kept = case pair of Pair first _ -> first
{-# NOINLINE selection #-}

weakly :: IORef () -> Dropped -> IO (Weak (IORef ()))
weakly key value = mkWeakIORef key (void (evaluate value))

-- | A table that keeps each value for as long as its key lives.
memoise :: a -> b -> IO ()
memoise key value = IO $ \s0 -> case mkWeakNoFinalizer# key value s0 of (# s1, _ #) -> (# s1, () #)

-- | An old generation that a major collection would change in every way. It asks
-- for a snapshot, and collects only once it is told to.
aged :: Int -> IO ()
aged count = do
  performMajorGC
  selections <- mapM selection [1 .. count]
  let table = Map.fromList [(n, Kept n (n + count)) | n <- [1 .. count]]
  keys <- forM [1 .. count] (evaluate . Kept count)
  forM_ keys $ \key -> evaluate (Dropped count count) >>= memoise key
  cells <- replicateM count (newIORef ())
  forM_ (zip cells [1 ..]) $ \(cell, n) -> weakly cell $! Dropped n n
  buffers <- forM [1 .. count] $ \n -> evaluate (Bytes.replicate (100 + n `mod` 7) 'x')
  gate <- newEmptyMVar
  replicateM_ 20 (forkIO (takeMVar gate))
  ended <- replicateM 20 (forkIO (pure ()))
  yield
  everything <- newIORef (Just (selections, keys, cells, buffers, ended))
  keeping (evaluate table >> pure (everything, table, gate)) $ do
    replicateM_ 3 performMinorGC
    mapM_ (evaluate . snd) selections
    mapM_ evaluate table
    selected <- forM selections (\(kept, _) -> pure kept)
    let half :: [a] -> IO [a]
        half list = let part = take (count `div` 2) list in part <$ evaluate (length part)
    keeping ((,,,) selected <$> half keys <*> half cells <*> half buffers) $ do
      writeIORef everything Nothing
      _ <- raiseSignal 10
      performMinorGC
      _ <- awaitByte
      performMajorGC

idle :: Int -> IO ()
idle rounds = replicateM_ rounds (threadDelay 10000 >> performMinorGC)

native :: Int -> IO (Ptr Word8)
native bytes = mallocBytes bytes >>= \block -> block <$ fillBytes block 1 bytes

-- | 48 MB of closures and 40 MB from malloc.
sizes :: Int -> IO ()
sizes count = keeping (foldM (\rest n -> (: rest) <$!> evaluate (Kept n count)) [] [1 .. count]) $ do
  replicateM_ 1000 (native 40000)
  performMajorGC
  idle 60

-- | Small slices of 200 large buffers of each kind, and 200 that are used whole.
slices :: Int -> IO ()
slices size = keeping make (performMajorGC >> idle 2)
  where
    make = forM [1 .. 200] $ \n -> do
      bytes <- evaluate (Bytes.take 10 (Bytes.replicate (size + n) 'x'))
      text <- evaluate (Text.take 10 (characters (size + n)))
      whole <- evaluate (Bytes.replicate (size + n) 'y')
      part <- evaluate (Bytes.take 10 whole)
      pure (bytes, text, part, whole)

characters :: Int -> Text.Text
characters count = Text.copy (Text.replicate count (Text.singleton 'x'))
{-# NOINLINE characters #-}

serve :: Int -> IO Int
serve 0 = pure 0
serve left = do
  when (left `mod` 2000 == 0) (threadDelay 10000)
  served <- serve (left - 1)
  pure $! served + left
{-# NOINLINE serve #-}

images :: IO ()
images = do
  album <- newIORef []
  replicateM_ 150 $ do
    image <- native 400000 >>= newForeignPtr finalizerFree
    modifyIORef' album (image :)
    threadDelay 10000
  readIORef album >>= mapM_ touchForeignPtr

-- | Looks for children that it never made.
childless :: IO ()
childless = do
  signals <- newIORef (0 :: Int)
  _ <- installHandler sigCHLD (Catch (modifyIORef' signals (+ 1))) Nothing
  answers <- replicateM 100 (idle 1 >> tryIOError (getAnyProcessStatus False False))
  readIORef signals >>= \count -> print (count, [status | Right status <- answers])

-- | Keeps its argument and a variable as keys, as values and in a label.
secrets :: String -> IO ()
secrets argument = do
  token <- getEnv "TOKEN"
  myThreadId >>= (`labelThread` ("serving " ++ argument ++ token))
  table <- newIORef Map.empty
  forM_ [1 .. 40 :: Int] $ \turn -> do
    forM_ [1 .. 500 :: Int] $ \n -> do
      key <- evaluate (Bytes.pack (argument ++ show (turn, n)))
      modifyIORef' table (Map.insert key $! Text.pack (token ++ show n))
    idle 1
  readIORef table >>= print . Map.size

main :: IO ()
main = do
  hFlush stdout
  arguments <- getArgs
  case arguments of
    ["aged", count] -> aged (read count)
    ["sizes", count] -> sizes (read count)
    ["slices", size] -> slices (read size)
    ["stack"] -> serve 300000 >>= print
    ["images"] -> images
    ["childless"] -> childless
    ["secrets", argument] -> secrets argument
    _ -> pure ()
