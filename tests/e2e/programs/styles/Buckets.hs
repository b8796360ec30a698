-- | A hash table in a mutable array, from which nothing is removed.
module Buckets (run) where

import Data.Array.IO
import Traffic

run :: IO ()
run = do
  latest <- newArray (0, 255) [] :: IO (IOArray Int [Request])
  nonces <- newArray (0, 4095) [] :: IO (IOArray Int [Request]) -- HOLDER nonces
  serve $ \request -> do
    writeArray latest (client request `mod` 256) [request]
    let slot = client request `mod` 4096
    others <- readArray nonces slot
    writeArray nonces slot (request : others) -- LEAK
  mapM getElems [latest, nonces] >>= print . map (sum . map length)
