-- | Metrics behind a class. One family has the caller in its label.
module Labels (run) where

import Clients
import Control.Monad.IO.Class
import Control.Monad.Trans.Reader
import Data.IORef
import qualified Data.Map.Strict as Map
import qualified Data.Text as Text

type Family = IORef (Map.Map Text.Text Int)

data Metrics = Metrics
  { byStatus :: Family,
    byPath :: Family, -- HOLDER byPath
    byMethod :: Family
  }

class HasMetrics env where metricsOf :: env -> Metrics

data Env = Env String Metrics

instance HasMetrics Env where metricsOf (Env _ metrics) = metrics

count :: (HasMetrics env, MonadIO m) => (Metrics -> Family) -> String -> ReaderT env m ()
count family label = do
  cell <- asks (family . metricsOf)
  liftIO $ atomicModifyIORef' cell $ \m -> (Map.insertWith (+) (Text.pack label) 1 m, ()) -- LEAK

run :: IO ()
run = do
  [a, b, c] <- mapM (const (newIORef Map.empty)) "abc"
  let env = Env "shop" (Metrics a b c)
  serveAt 6000 $ \call -> flip runReaderT env $ do
    count byStatus (show (200 + caller call `mod` 5))
    count byPath ("/users/" ++ show (caller call)) -- LEAK
    count byMethod "GET"
  mapM readIORef [a, b, c] >>= print . all null
