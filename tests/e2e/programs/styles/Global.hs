-- | Two top-level cells. The journal is never trimmed.
module Global (run) where

import Data.IORef
import Data.Sequence (Seq, (|>))
import qualified Data.Sequence as Seq
import System.IO.Unsafe (unsafePerformIO)
import Traffic

recent :: IORef (Seq Request)
recent = unsafePerformIO (newIORef Seq.empty)
{-# NOINLINE recent #-}

journal :: IORef (Seq Request)
journal = unsafePerformIO $ newIORef Seq.empty -- HOLDER journal
{-# NOINLINE journal #-}

note :: Request -> IO ()
note request = do
  modifyIORef' recent (\known -> Seq.drop (length known - 100) known |> request)
  atomicModifyIORef' journal (\known -> (known |> request, ())) -- LEAK

run :: IO ()
run = serve note >> mapM readIORef [recent, journal] >>= print . map length
