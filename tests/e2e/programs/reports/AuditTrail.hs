-- | A sequence in a nested record. Two logs have one type, and one is trimmed.
module AuditTrail (run) where

import Clients
import Control.Concurrent.STM
import Data.Sequence (Seq, (|>))
import qualified Data.Sequence as Seq
import qualified Data.Text as Text

newtype Log = Log {entries :: TVar (Seq Text.Text)}

data Logs = Logs
  { accessLog :: !Log,
    auditLog :: !Log -- HOLDER auditLog
  }

data App = App {logs :: !Logs, served :: !(TVar Int)}

append :: Log -> Text.Text -> STM ()
append target line = line `seq` modifyTVar' (entries target) (|> line) -- LEAK

trim :: Log -> STM ()
trim target = modifyTVar' (entries target) (\s -> Seq.drop (Seq.length s - 400) s)

run :: IO ()
run = do
  access <- Log <$> newTVarIO Seq.empty
  audit <- Log <$> newTVarIO Seq.empty
  app <- App (Logs access audit) <$> newTVarIO 0
  serveAt 6000 $ \call -> atomically $ do
    append (accessLog (logs app)) (Text.pack ("GET /" ++ show (serial call)))
    trim (accessLog (logs app))
    append (auditLog (logs app)) (Text.pack ("user " ++ show (caller call))) -- LEAK
    modifyTVar' (served app) (+ 1)
  mapM_ (\l -> readTVarIO (entries (l (logs app))) >>= print . length) [accessLog, auditLog]
