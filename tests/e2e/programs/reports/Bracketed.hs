-- | Each component is lent to a continuation.
module Bracketed (run) where

import Clients
import Control.Concurrent.MVar
import Control.Exception (bracket)
import qualified Data.Map.Strict as Map

newtype Store = Store (MVar (Map.Map Int String))

data Env = Env {drafts :: Store, uploads :: Store} -- HOLDER uploads

withStore :: (Store -> IO a) -> IO a
withStore = bracket (Store <$> newMVar Map.empty) (\(Store cell) -> readMVar cell >>= print . Map.null)

save :: Store -> Int -> String -> IO ()
save (Store cell) key text = modifyMVar_ cell (\m -> pure $! Map.insert key text m) -- LEAK

run :: IO ()
run = withStore $ \first -> withStore $ \second -> do
  let env = Env {drafts = first, uploads = second}
  serveAt 9000 $ \(Call n who _) -> do
    save (drafts env) (who `mod` 600) "draft"
    save (uploads env) n "upload" -- LEAK
