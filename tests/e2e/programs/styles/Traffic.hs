-- | The load that every service here gets: 45,000 requests in about two seconds.
module Traffic (Request (..), serve) where

import Control.Concurrent (threadDelay)
import Control.Monad (forM_, when)
import Control.Monad.IO.Class (MonadIO, liftIO)
import Data.Bits (shiftR)

data Request = Request {number :: !Int, client :: !Int}

serve :: MonadIO m => (Request -> m ()) -> m ()
serve handle = forM_ [1 .. 45000] $ \n -> do
  when (n `mod` 250 == 0) (liftIO (threadDelay 9000))
  handle (Request n ((n * n * 6364136223846793005) `shiftR` 33 `mod` 100003))
{-# INLINE serve #-}
