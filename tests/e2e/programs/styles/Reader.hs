-- | An environment of MVars behind ReaderT. Receipts are never collected.
module Reader (run) where

import Control.Concurrent.MVar
import Control.Monad.IO.Class (liftIO)
import Control.Monad.Trans.Reader
import qualified Data.IntMap.Strict as IntMap
import Traffic

data App = App
  { carts :: MVar (IntMap.IntMap [Int]),
    receipts :: MVar (IntMap.IntMap [Int]) -- HOLDER receipts
  }

checkOut :: Request -> ReaderT App IO ()
checkOut (Request n who) = do
  open <- asks carts
  done <- asks receipts
  liftIO $ modifyMVar_ open $ \known -> pure $! IntMap.insert (who `mod` 500) [n] known
  liftIO . modifyMVar_ done $ \known -> do
    let items = [n, who]
    pure $! IntMap.insert n items known -- LEAK

run :: IO ()
run = do
  app <- App <$> newMVar IntMap.empty <*> newMVar IntMap.empty -- HOLDER
  runReaderT (serve checkOut) app
  mapM_ (\table -> readMVar (table app) >>= print . length) [carts, receipts]
