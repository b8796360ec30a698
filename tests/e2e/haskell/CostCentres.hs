-- | Keeps data from several cost-centre stacks, one of them recursive.
module Main (main) where

import Control.Exception (evaluate)
import Control.Monad (forM_)
import System.Mem (performMajorGC)

data Tree = Leaf | Node !Tree !Int !Tree

plant :: Int -> Int -> Tree
plant 0 _ = Leaf
plant depth n = Node (plant (depth - 1) (2 * n)) n (plant (depth - 1) (2 * n + 1))

weigh :: Tree -> Int
weigh Leaf = 0
weigh (Node left n right) = weigh left + n + weigh right

orchard, forest :: Int -> Tree
orchard = plant 10
forest = plant 13

main :: IO ()
main = forM_ [1 .. 3] $ \n -> do
  trees <- mapM evaluate [orchard n, forest n]
  performMajorGC
  print (sum (map weigh trees))
