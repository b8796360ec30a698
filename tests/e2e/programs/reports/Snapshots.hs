-- | Each reload keeps the configuration before it, in a field of the new one.
module Snapshots (run) where

import Clients
import Control.Monad
import Data.IORef
import qualified Data.Map.Strict as Map

data Config = Config
  { routes :: !(Map.Map Int Int),
    previous :: !(Maybe Config)
  }

data Site = Site {hits :: !(IORef Int), config :: !(IORef Config)} -- HOLDER config

reload :: Site -> Int -> IO ()
reload site seed = do
  let fresh = Map.fromList [(n, n + seed) | n <- [1 .. 200]] -- LEAK
  atomicModifyIORef' (config site) (\old -> (Config fresh (Just old), ())) -- LEAK

run :: IO ()
run = do
  site <- Site <$> newIORef 0 <*> newIORef (Config Map.empty Nothing)
  serveAt 5000 $ \call -> do
    when (serial call `mod` 60 == 0) (reload site (serial call))
    found <- Map.member (caller call `mod` 300) . routes <$> readIORef (config site)
    when found (atomicModifyIORef' (hits site) (\n -> (n + 1, ())))
  let depth = maybe (0 :: Int) ((+ 1) . depth . previous)
  readIORef (config site) >>= print . (> 0) . depth . Just
