-- | Two functions are memoized by one helper, and kept in fields.
module Memoized (run) where

import Clients
import Control.Monad
import Data.IORef
import qualified Data.Map.Strict as Map

data Env = Env {taxOf :: Int -> IO Int, quoteOf :: Int -> IO Int} -- HOLDER quoteOf

memoize :: (Int -> Int) -> IO (Int -> IO Int)
memoize f = do
  known <- newIORef Map.empty
  pure $ \key -> atomicModifyIORef' known (\m -> (Map.insert key (f key) m, f key)) -- LEAK

run :: IO ()
run = do
  env <- Env <$> memoize (* 2) <*> memoize (* 3)
  serveAt 9000 $ \(Call n who _) -> do
    void (taxOf env (who `mod` 300))
    void (quoteOf env n) -- LEAK
  quoteOf env 0 >>= print
