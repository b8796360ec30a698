-- | A toy server with a leak. Logging out removes a session from the table of
-- active ones, but not from the index by user.
module Main (main) where

import Control.Concurrent (threadDelay)
import Control.Monad (forM_, when)
import Data.IORef (IORef, modifyIORef', newIORef, readIORef)
import Data.Map.Strict (Map)
import qualified Data.Map.Strict as Map

data Session = Session {token :: !Int, user :: !Int, basket :: ![Int]}

-- | The sessions that one user has open.
data Logins = Logins !Int ![Session]

data Server = Server {active :: !(Map Int Session), byUser :: !(Map Int Logins)}

logIn :: Session -> Server -> Server
logIn session server =
  Server
    { active = Map.insert (token session) session (active server),
      byUser = Map.alter remember (user session) (byUser server)
    }
  where
    remember Nothing = Just (Logins 1 [session])
    remember (Just (Logins count others)) = Just (Logins (count + 1) (session : others))

logOut :: Int -> Server -> Server
logOut old server = server {active = Map.delete old (active server)}

serve :: IORef Server -> Int -> IO ()
serve server request = do
  let session = Session request (request `mod` 50) []
  modifyIORef' server (logOut (request - 100) . logIn session)
  when (request `mod` 1000 == 0) (threadDelay 10000)

main :: IO ()
main = do
  server <- newIORef (Server Map.empty Map.empty)
  forM_ [1 .. 150000] (serve server)
  final <- readIORef server
  let served = sum [count | Logins count _ <- Map.elems (byUser final)]
  putStrLn (show served ++ " requests served, " ++ show (Map.size (active final)) ++ " sessions active")
