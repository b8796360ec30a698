-- | The environment is a tree of records, read with a class of one method each.
module Nested (run) where

import Clients
import Control.Concurrent.STM
import Control.Monad.IO.Class
import Control.Monad.Trans.Reader
import qualified Data.IntMap.Strict as IntMap

data Cache v = Cache {cacheName :: String, cacheItems :: TVar (IntMap.IntMap v)}

data Caches = Caches {userCache :: Cache Int, tokenCache :: Cache Int} -- HOLDER tokenCache

data Env = Env {envPort :: Int, envCaches :: Caches}

newCache :: MonadIO m => String -> m (Cache v)
newCache name = Cache name <$> liftIO (newTVarIO IntMap.empty)

store :: MonadIO m => Cache v -> Int -> v -> m ()
store cache key value = liftIO . atomically . modifyTVar' (cacheItems cache) $ IntMap.insert key value -- LEAK

handler :: Call -> ReaderT Env IO ()
handler (Call n who _) = do
  Caches users tokens <- asks envCaches
  store users (who `mod` 900) n
  store tokens n who -- LEAK

run :: IO ()
run = do
  users <- newCache "users"
  tokens <- newCache "tokens"
  let env = Env 80 Caches {userCache = users, tokenCache = tokens}
  serveAt 9000 (\call -> runReaderT (handler call) env)
  mapM_ (\c -> readTVarIO (cacheItems c) >>= print . IntMap.null) [users, tokens]
