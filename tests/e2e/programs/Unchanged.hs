-- | Code that a careless probe would make stricter, larger or deeper. It prints
-- what each part computes, and the live heap while the part's data is in use.
module Main (main) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Exception
import Control.Monad
import Data.IORef
import qualified Data.Map.Lazy as Lazy
import qualified Data.Map.Strict as Map
import GHC.Stats
import System.IO (fixIO)
import System.Mem (performMajorGC)

data Tally = Tally {counted :: !Int, unread :: Map.Map Int Int}

data Node = Node {payload :: !Int, neighbour :: IORef Node}

measure :: String -> IO ()
measure part = do
  performMajorGC
  live <- gcdetails_live_bytes . gc <$> getRTSStats
  putStrLn ("live " ++ show live ++ " " ++ part)
{-# NOINLINE measure #-}

-- | The optimiser drops the reading end, and with it the messages.
unreadChannel :: IO ()
unreadChannel = do
  channel <- newTChanIO
  forM_ [1 .. 50000 :: Int] $ \n -> atomically (writeTChan channel n) >> when (n == 49000) (measure "channel")

-- | It also drops a field that nothing reads.
unreadField :: Int -> Tally -> IO Int
unreadField 0 (Tally count _) = count <$ measure "field"
unreadField n (Tally count known) = unreadField (n - 1) Tally {counted = count + 1, unread = Map.insert n n known}

laziness :: IO ()
laziness = do
  cell <- newIORef (error "the first value")
  writeIORef cell (error "the second value")
  modifyIORef cell (Map.insert (error "a key" :: Int) ())
  writeIORef cell Map.empty
  print (length (Lazy.insert 'a' (error "an element" :: Int) Lazy.empty))
  ring <- fixIO (fmap (Node 7) . newIORef)
  readIORef (neighbour ring) >>= print . payload

failure :: IO ()
failure = do
  table <- newMVar (Map.singleton 0 0)
  forM_ [1 .. 3000 :: Int] $ \n ->
    handle (\Overflow -> pure ()) . modifyMVar_ table $ \known ->
      evaluate (Map.insertWith (\_ _ -> throw Overflow) (n `div` 2) n known)
  measure "failure"
  readMVar table >>= print . sum

-- | Runs in a small stack only if its calls stay tail calls.
closures :: IORef [IO ()] -> IORef Int -> Int -> IO ()
closures hooks total n = when (n > 0) $ do
  own <- newIORef [n]
  modifyIORef' hooks (\others -> (modifyIORef' own (n :) >> modifyIORef' total (+ n)) : others)
  closures hooks total (n - 1)

main :: IO ()
main = do
  unreadChannel
  unreadField 50000 (Tally 0 Map.empty) >>= print
  laziness
  failure
  hooks <- newIORef []
  total <- newIORef 0
  closures hooks total 50000
  measure "closures"
  readIORef hooks >>= sequence_
  readIORef total >>= print
