{-# LANGUAGE BangPatterns #-}

-- | A thread keeps its state in its arguments. It never forgets a sender.
module Actor (run) where

import Control.Concurrent
import qualified Data.Map.Strict as Map
import qualified Data.Set as Set
import Traffic

registrar :: Chan (Maybe Request) -> MVar (Int, Int) -> IO ()
registrar inbox answer = loop Set.empty Map.empty
  where
    loop !regions !senders = do -- HOLDER senders
      message <- readChan inbox
      case message of
        Nothing -> putMVar answer (length regions, length senders)
        Just (Request n who) ->
          loop
            (Set.insert (who `mod` 200) regions)
            (Map.insert (who, n) n senders) -- LEAK

run :: IO ()
run = do
  inbox <- newChan
  answer <- newEmptyMVar
  _ <- forkIO (registrar inbox answer)
  serve (writeChan inbox . Just)
  writeChan inbox Nothing
  takeMVar answer >>= print
