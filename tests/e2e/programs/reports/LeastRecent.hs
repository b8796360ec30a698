-- | Healthy: a cache with a limit, which it reaches after a second.
module LeastRecent (run) where

import Clients
import Data.IORef
import qualified Data.Map.Strict as Map
import qualified Data.Text as Text

run :: IO ()
run = do
  pages <- newIORef Map.empty
  serveAt 8000 $ \(Call n who _) -> atomicModifyIORef' pages $ \known ->
    let more = Map.insert n (Text.replicate 20 (Text.pack (show who))) known
     in (if Map.size more > 8000 then Map.deleteMin more else more, ())
  readIORef pages >>= print . (> 0) . Map.size
