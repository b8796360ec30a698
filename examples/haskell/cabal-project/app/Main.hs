{-# LANGUAGE TemplateHaskell #-}

module Main (main) where

import Heapcensus (Provenance (..), WhereFrom (..), census, marker, whereFrom)
import Orders (Order (..), loadOrders, orderCount)
import System.IO (stdout)

explain :: String -> a -> IO ()
explain what value = do
  answer <- whereFrom value
  putStrLn (what ++ ": " ++ describe answer)
  where
    describe (Found origin) = "made in " ++ provenanceModule origin
    describe NoEntry = "not in the map"
    describe NoMap = "no map"

main :: IO ()
main = do
  orders <- loadOrders $(orderCount)
  marker "loaded"
  census
  mapM_ (explain "an order") (take 1 orders)
  explain "stdout" $! stdout
  print (sum (map cents orders), sum (map number orders))
