{-# LANGUAGE BangPatterns #-}

-- | Shares its allocation and its time among three functions, in the way that
-- its argument names. It prints what each took, by the runtime's own counters.
-- All are exported, as GHC 9.0 names no other code.
module Main (main, heavy, middle, light, heavyLoop, middleLoop, lightLoop, large, pinned, small) where

import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad
import Data.IORef
import Foreign (Int64, Ptr, Word8, allocaBytes, peek)
import Foreign.C (CInt (..), CLong (..))
import GHC.Conc (labelThread)
import GHC.ForeignPtr (ForeignPtr, mallocPlainForeignPtrBytes)
import System.Environment (getArgs)
import System.Mem (getAllocationCounter, performMajorGC)

foreign import ccall unsafe "clock" clock :: IO CLong

foreign import ccall safe "memchr" searchSafely :: Ptr Word8 -> CInt -> CLong -> IO (Ptr Word8)

foreign import ccall unsafe "memchr" searchUnsafely :: Ptr Word8 -> CInt -> CLong -> IO (Ptr Word8)

foreign import ccall unsafe "memset" fill :: Ptr Word8 -> CInt -> CLong -> IO (Ptr Word8)

data Item = One !Int | Two !Int !Int | Five !Int !Int !Int !Int !Int

heavy, middle, light :: IORef Item -> Int -> IO ()
heavy cell n = when (n > 0) $ (writeIORef cell $! One n) >> heavy cell (n - 1)
middle cell n = when (n > 0) $ (writeIORef cell $! Five n n n n n) >> middle cell (n - 1)
light cell n = when (n > 0) $ (writeIORef cell $! Two n n) >> light cell (n - 1)
{-# NOINLINE heavy #-}
{-# NOINLINE middle #-}
{-# NOINLINE light #-}

-- | These never allocate.
heavyLoop, middleLoop, lightLoop :: Int -> Int -> Int
heavyLoop !a n = if n == 0 then a else heavyLoop (a * a + 3) (n - 1)
middleLoop !a n = if n == 0 then a else middleLoop (a * a + 5) (n - 1)
lightLoop !a n = if n == 0 then a else lightLoop (a * a + 7) (n - 1)
{-# NOINLINE heavyLoop #-}
{-# NOINLINE middleLoop #-}
{-# NOINLINE lightLoop #-}

-- | These allocate only once their results are read, by `drain`.
heavyList, middleList, lightList :: Int -> [Item]
heavyList n = if n == 0 then [] else One n : heavyList (n - 1)
middleList n = if n == 0 then [] else Two n n : middleList (n - 1)
lightList n = if n == 0 then [] else Five n n n n n : lightList (n - 1)
{-# NOINLINE heavyList #-}
{-# NOINLINE middleList #-}
{-# NOINLINE lightList #-}

drain :: [Item] -> IO ()
drain = mapM_ evaluate
{-# NOINLINE drain #-}

large, pinned :: IORef (ForeignPtr ()) -> Int -> IO ()
large cell n = when (n > 0) $ mallocPlainForeignPtrBytes 300000 >>= writeIORef cell >> large cell (n - 1)
pinned cell n = when (n > 0) $ mallocPlainForeignPtrBytes 400 >>= writeIORef cell >> pinned cell (n - 1)
{-# NOINLINE large #-}
{-# NOINLINE pinned #-}

small :: IORef Item -> Int -> IO ()
small cell n = when (n > 0) $ (writeIORef cell $! Two n 1) >> small cell (n - 1)
{-# NOINLINE small #-}

beneath :: Int -> IO () -> IO Int
beneath 0 action = 0 <$ action
beneath depth action = (+ depth) <$!> beneath (depth - 1) action
{-# NOINLINE beneath #-}

allocated, microseconds :: IO Int64
allocated = negate <$> getAllocationCounter
microseconds = fromIntegral <$> clock

-- | Runs the parts in turn, many times, and prints what each took in all.
share :: IO Int64 -> Int -> [(String, Int -> IO ())] -> IO ()
share counter rounds parts = do
  totals <- forM parts (const (newIORef 0))
  forM_ [1 .. rounds] $ \turn -> forM_ (zip parts totals) $ \((_, part), total) -> do
    before <- counter
    part turn
    after <- counter
    modifyIORef' total (+ (after - before))
  amounts <- mapM readIORef totals
  putStr (unlines [name ++ " " ++ show amount | ((name, _), amount) <- zip parts amounts])

strictParts :: IO [(String, Int -> IO ())]
strictParts = do
  cell <- newIORef (One 0)
  pure [("heavy", \_ -> heavy cell 43750), ("middle", \_ -> middle cell 4167), ("light", \_ -> light cell 4167)]

inThreads :: [(String, IO ())] -> IO ()
inThreads jobs = do
  turn <- newMVar ()
  ends <- forM (zip [0 ..] jobs) $ \(place, (label, job)) -> do
    end <- newEmptyMVar
    _ <- forkOn place $ myThreadId >>= (`labelThread` label) >> job >> withMVar turn (putMVar end)
    pure end
  mapM_ takeMVar ends

threads :: String -> IO ()
threads client = do
  results <- newIORef []
  let job index = do
        (name, part) <- (!! index) <$> strictParts
        before <- allocated
        mapM_ part [1 .. 400]
        after <- allocated
        atomicModifyIORef' results (\known -> ((name ++ " " ++ show (after - before)) : known, ()))
  inThreads [("first worker", job 0), ("second worker", job 1), ("client " ++ client, job 2)]
  readIORef results >>= putStr . unlines

loops :: [(String, Int -> IO ())]
loops =
  [ ("heavyLoop", \turn -> void (evaluate (heavyLoop turn 210000000))),
    ("middleLoop", \turn -> void (evaluate (middleLoop turn 60000000))),
    ("lightLoop", \turn -> void (evaluate (lightLoop turn 30000000)))
  ]

places :: IO ()
places = allocaBytes size $ \buffer -> do
  _ <- fill buffer 1 (fromIntegral size)
  kept <- evaluate [1 .. 50000 :: Integer]
  _ <- evaluate (length kept)
  let search call _ = replicateM_ 3000 (call buffer 0 (fromIntegral size))
  share microseconds 2 [("safe", search searchSafely), ("unsafe", search searchUnsafely), ("collector", \_ -> replicateM_ 120 performMajorGC)]
  peek buffer >>= \byte -> when (sum kept < toInteger byte) (print byte)
  where
    size = 2000000

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["strict"] -> strictParts >>= share allocated 400
    ["deep"] -> strictParts >>= void . beneath 20000 . share allocated 400
    ["lazy"] -> share allocated 200 [(name, drain . list . (+ size)) | (name, list, size) <- [("heavyList", heavyList, 20000), ("middleList", middleList, 5000), ("lightList", lightList, 2000)]]
    ["arrays"] -> do
      buffer <- mallocPlainForeignPtrBytes 1 >>= newIORef
      cell <- newIORef (One 0)
      share allocated 400 [("large", \_ -> large buffer 2), ("pinned", \_ -> pinned buffer 600), ("small", \_ -> small cell 5000)]
    ["threads", client] -> threads client
    ["loops"] -> share microseconds 3 loops
    ["loops", "deep"] -> void (beneath 20000 (share microseconds 3 loops))
    ["loops", "thread"] -> inThreads [("main worker", pure ()), ("first worker", share microseconds 3 loops)]
    _ -> places
