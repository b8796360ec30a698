-- | A text is appended to, and a builder beside it is flushed.
module Appended (run) where

import Clients
import Control.Monad
import qualified Data.ByteString.Builder as Builder
import qualified Data.ByteString.Lazy as Lazy
import Data.IORef

data Env = Env {wire :: IORef Builder.Builder, trace :: IORef Builder.Builder} -- HOLDER trace

run :: IO ()
run = do
  env <- Env <$> newIORef mempty <*> newIORef mempty
  serveAt 9000 $ \(Call n who _) -> do
    atomicModifyIORef' (wire env) (\b -> (b <> Builder.intDec who, ()))
    when (n `mod` 500 == 0) (atomicWriteIORef (wire env) mempty)
    atomicModifyIORef' (trace env) (\b -> (b <> Builder.intDec n, ())) -- LEAK
  forM_ [wire, trace] $ \f -> readIORef (f env) >>= print . (>= 0) . Lazy.length . Builder.toLazyByteString
