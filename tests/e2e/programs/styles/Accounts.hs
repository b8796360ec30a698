-- | A fixed set of records in a map. A list inside each of them grows.
module Accounts (run) where

import Data.IORef
import qualified Data.Map.Strict as Map
import Traffic

data Account = Account
  { balance :: !Int,
    statement :: ![Request] -- HOLDER statement
  }

book :: Request -> Account -> Account
book request account =
  account
    { balance = balance account + client request,
      statement = request : statement account -- LEAK
    }

run :: IO ()
run = do
  accounts <- newIORef (Map.fromList [(key, Account 0 []) | key <- [0 .. 199]])
  serve $ \request -> modifyIORef' accounts (Map.adjust (book request) (client request `mod` 200))
  readIORef accounts >>= print . sum . fmap (length . statement)
