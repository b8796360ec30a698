{-# LANGUAGE NamedFieldPuns #-}
{-# LANGUAGE RecordWildCards #-}

-- | The ways in which people build an environment. Each puts as many 'Kept' in
-- 'Env.wanted' as its place in the list, and one hundred more in 'Env.other'.
-- With -O, no 'Env' is ever allocated.
module Main (main) where

import Control.Applicative
import Control.Concurrent (getNumCapabilities)
import Control.Concurrent.STM
import Control.Exception (bracket, evaluate)
import Control.Monad
import Control.Monad.IO.Class
import Data.Functor ((<&>))
import Data.IORef
import Foreign.StablePtr (newStablePtr)
import System.Mem (performMajorGC)

data Kept = Kept !Int !Int

type Cell = IORef [Kept]

data Env = Env {title :: String, wanted :: Cell, other :: Cell}

newtype Wrapped = Wrapped Cell

data Boxes = Boxes {wrapped :: Wrapped, perhaps :: Maybe Cell}

useBoxes :: Boxes -> IO ()
useBoxes (Boxes (Wrapped first) second) = fill 1000 first >> mapM_ (fill 2000) second
{-# INLINE useBoxes #-}

fill :: Int -> Cell -> IO ()
fill count cell = do
  forM_ [1 .. count] $ \n -> evaluate (Kept n count) >>= \kept -> modifyIORef' cell (kept :)
  void (newStablePtr cell)
{-# NOINLINE fill #-}

use :: Int -> Env -> IO ()
use place env = fill place (wanted env) >> fill (100 + place) (other env)
{-# INLINE use #-}

smart :: Cell -> Cell -> Env
smart first second = Env {title = "smart", wanted = first, other = second}

lifted :: MonadIO m => m Env
lifted = Env (show ()) <$> liftIO (newIORef []) <*> liftIO (newIORef [])

pair :: IO (Cell, Cell)
pair = (,) <$> newIORef [] <*> newIORef []

main :: IO ()
main = do
  use 1 =<< Env "partial" <$> newIORef [] <*> newIORef []
  use 2 =<< Env <$> evaluate "whole" <*> newIORef [] <*> newIORef []
  use 3 =<< liftA2 (Env "liftA2") (newIORef []) (newIORef [])
  use 4 =<< liftM3 Env (pure "liftM3") (newIORef []) (newIORef [])
  use 5 =<< do
    wanted <- newIORef []
    other <- newIORef []
    let title = "wildcards"
    pure Env {..}
  use 6 =<< do
    a <- newIORef []
    b <- newIORef []
    return $! Env "dollar" a b
  use 7 =<< Env "bound" <$> (newIORef =<< pure []) <*> (pure [] >>= newIORef)
  use 8 =<< (newIORef [] <&> Env "flipped") <*> newIORef []
  use 9 =<< smart <$> newIORef [] <*> newIORef []
  use 10 =<< do
    a <- newIORef []
    b <- newIORef []
    pure (smart a b)
  use 11 =<< do
    a <- newIORef []
    b <- newIORef []
    pure (Env "update" undefined undefined) {wanted = a, other = b}
  bracket (newIORef []) pure $ \a -> bracket (newIORef []) pure $ \b -> use 12 (Env "bracket" a b)
  use 13 =<< do
    (a, b) <- pair
    pure (Env "tuple" a b)
  use 14 =<< do
    [a, b] <- replicateM 2 (newIORef [])
    pure (Env "list" a b)
  use 15 =<< lifted
  use 16 =<< Env "logged" <$> newIORef [] <* atomically (pure ()) <*> newIORef []
  use 17 =<< (\wanted other -> Env {title = "puns", wanted, other}) <$> newIORef [] <*> newIORef []
  use 18 =<< Env "strict" <$!> newIORef [] <*> newIORef []
  use 19 =<< do
    a <- newIORef []
    Env "mixed" a <$> newIORef []
  use 20 =<< pure (Env "ap") `ap` newIORef [] `ap` newIORef []
  useBoxes =<< do
    a <- newIORef []
    b <- newIORef []
    pure (Boxes (Wrapped a) (Just b))
  useBoxes =<< do
    a <- Wrapped <$> newIORef []
    isWanted <- (> 0) <$> getNumCapabilities
    b <- if isWanted then Just <$> newIORef [] else pure Nothing
    pure (Boxes a b)
  performMajorGC
