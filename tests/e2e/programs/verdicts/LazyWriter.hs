-- | Leak: a writer monad keeps each step's output until the end.
module LazyWriter (run) where

import Control.Monad (forM_)
import Control.Monad.IO.Class (liftIO)
import Control.Monad.Trans.Writer.Strict
import Data.Monoid (Sum (..))
import Tick

batch :: Int -> WriterT (Sum Int) IO ()
batch t = do
  liftIO pause
  forM_ [1 .. 1000] $ \i -> tell (Sum (t * i)) -- LEAK

run :: IO ()
run = do
  total <- execWriterT (mapM_ batch ticks) -- HOLDER
  print (getSum total)
