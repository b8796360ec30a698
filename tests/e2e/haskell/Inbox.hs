-- | Collects while 200 messages wait for a capability. Needs @+RTS -N2 -I0@.
module Main (main) where

import Control.Concurrent
import Control.Monad
import Foreign (Ptr, mallocBytes, poke)
import Foreign.C.Types (CBool, CInt (..), CSize (..))
import GHC.Conc (BlockReason (..), ThreadStatus (..), threadStatus)
import System.Mem (performMinorGC)
import System.Posix.IO (createPipe)
import System.Posix.Types (CSsize (..), Fd (..))

foreign import ccall unsafe "write" send :: Fd -> Ptr () -> CSize -> IO CSsize

foreign import ccall safe "read" await :: Fd -> Ptr () -> CSize -> IO CSsize

foreign import ccall unsafe "read" awaitWithCapability :: Fd -> Ptr () -> CSize -> IO CSsize

-- | Once it is set, a scheduler collects before it reads its messages.
foreign import ccall "&performHeapProfile" wantsCollection :: Ptr CBool

untilBlocked :: ThreadId -> IO ()
untilBlocked thread = do
  status <- threadStatus thread
  unless (status == ThreadBlocked BlockedOnMVar) (yield >> untilBlocked thread)

main :: IO ()
main = do
  byte <- mallocBytes 1
  (fromStuck, toWaker) <- createPipe
  (fromWaker, toStuck) <- createPipe
  gate <- newEmptyMVar
  done <- newEmptyMVar
  replicateM 200 (forkOn 1 (readMVar gate)) >>= mapM_ untilBlocked
  performMinorGC
  _ <- forkOn 0 $ do
    _ <- forkOn 1 $ do
      _ <- send toWaker byte 1
      _ <- awaitWithCapability fromWaker byte 1
      poke wantsCollection 1
      yield
      putMVar done ()
    _ <- await fromStuck byte 1
    putMVar gate ()
    void (send toStuck byte 1)
  takeMVar done
