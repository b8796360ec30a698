-- | Two channels. Nothing reads that of the failures.
module DeadLetters (run) where

import Clients
import Control.Concurrent
import Control.Monad
import qualified Data.ByteString.Short as Short

data Mailer = Mailer
  { outbox :: Chan Short.ShortByteString,
    bounced :: Chan Short.ShortByteString -- HOLDER bounced
  }

run :: IO ()
run = do
  mailer <- Mailer <$> newChan <*> newChan
  _ <- forkIO $ forever $ do
    letter <- readChan (outbox mailer)
    when (Short.length letter `mod` 3 == 0) $
      writeChan (bounced mailer) letter -- LEAK
  serveAt 6000 $ \call ->
    writeChan (outbox mailer) $! Short.pack (replicate (40 + caller call `mod` 60) 7)
  readChan (bounced mailer) >>= print . (> 0) . Short.length
