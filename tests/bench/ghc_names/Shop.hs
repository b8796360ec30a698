{-# LANGUAGE OverloadedStrings #-}

-- | A service with no pauses. Each request is queued, parsed, applied to four
-- tables and answered with a page. With "bare" it only writes to the tables.
module Main (main) where

import Control.Concurrent
import Control.Concurrent.STM
import Control.Monad
import qualified Data.ByteString.Builder as Builder
import qualified Data.ByteString.Char8 as Bytes
import qualified Data.ByteString.Lazy as Lazy
import Data.IORef
import qualified Data.IntMap.Strict as IntMap
import qualified Data.Map.Strict as Map
import System.Environment (getArgs)

data Session = Session {visits :: !Int, basket :: ![Int]}

data Env = Env
  { sessions :: TVar (Map.Map Int Session),
    inFlight :: TVar (IntMap.IntMap Int),
    stock :: MVar (IntMap.IntMap Int),
    latest :: IORef (IntMap.IntMap Int)
  }

request :: Int -> Bytes.ByteString
request n =
  Bytes.unlines
    [ "POST /basket HTTP/1.1",
      "Host: shop.example",
      "Accept: text/html",
      "Id: " <> Bytes.pack (show n),
      "User: " <> Bytes.pack (show (n * 7919 `mod` 5000)),
      "Item: " <> Bytes.pack (show (n * 31 `mod` 800))
    ]

apply :: Env -> Int -> Int -> Int -> IO Session
apply env n user item = do
  atomically (modifyTVar' (inFlight env) (IntMap.insert n user))
  session <- atomically $ do
    known <- readTVar (sessions env)
    let Session count items = Map.findWithDefault (Session 0 []) user known
        next = Session (count + 1) (if count `mod` 10 == 0 then [item] else item : items)
    next <$ (writeTVar (sessions env) $! Map.insert user next known)
  modifyMVar_ (stock env) (\left -> pure $! IntMap.insertWith (+) item 1 left)
  atomicModifyIORef' (latest env) (\seen -> (IntMap.insert (user `mod` 100) item seen, ()))
  atomically (modifyTVar' (inFlight env) (IntMap.delete n))
  pure session

handle :: Env -> Bytes.ByteString -> IO Int
handle env text = do
  let headers = [(name, Bytes.drop 2 value) | (name, value) <- map (Bytes.break (== ':')) (Bytes.lines text)]
      number name = maybe 0 fst (Bytes.readInt =<< lookup name headers)
      row item = "<li>item " <> Builder.intDec item <> "</li>"
  session <- apply env (number "Id") (number "User") (number "Item")
  pure . fromIntegral . Lazy.length . Builder.toLazyByteString $
    "<h1>Visit " <> Builder.intDec (visits session) <> "</h1><ul>" <> foldMap row (basket session) <> "</ul>"

main :: IO ()
main = do
  [mode, count] <- getArgs
  env <- Env <$> newTVarIO Map.empty <*> newTVarIO IntMap.empty <*> newMVar IntMap.empty <*> newIORef IntMap.empty
  if mode == "bare"
    then forM_ [1 .. read count] $ \n -> apply env n (n * 7919 `mod` 5000) (n * 31 `mod` 800)
    else do
      queue <- newTBQueueIO 64
      _ <- forkIO (forM_ [1 .. read count] (atomically . writeTBQueue queue . request))
      let serve sent _ = atomically (readTBQueue queue) >>= handle env >>= \size -> pure $! sent + size
      foldM serve 0 [1 .. read count :: Int] >>= print
