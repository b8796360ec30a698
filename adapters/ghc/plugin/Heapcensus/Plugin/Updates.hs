-- | Lines that compute a field, or a loop's variable, from its old value. They
-- get a site and no probe, which could keep alive what the optimiser drops.
module Heapcensus.Plugin.Updates (noteFieldUpdate, noteLoopUpdates) where

import Control.Monad (forM_, zipWithM_)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Context
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax

-- | Says whether the value is an update.
noteFieldUpdate :: Context -> Maybe Label -> CoreExpr -> Rewrite Bool
noteFieldUpdate _ Nothing _ = pure False
noteFieldUpdate context name@(Just field) new = note context name isOld new
  where
    selects var =
      isRecordSelector var && '.' : getOccString var == dropWhile (/= '.') (labelName field)
    isOld var = selects var || lookupVarEnv (matched context) var == Just name

-- | For a call, from within a function, of that function.
noteLoopUpdates :: Context -> Var -> Rewrite ()
noteLoopUpdates context callee = forM_ (lookupVarEnv (enclosing context) callee) $ \own ->
  zipWithM_ (\old -> note context (labelOfVariable old) (== old)) own (pending context)

note :: Context -> Maybe Label -> (Var -> Bool) -> CoreExpr -> Rewrite Bool
note context name isOld new
  | mayGrow && derivesFrom context isOld new =
      True <$ addSiteHere context {place = placeOfValue context new} Updates name (exprType new)
  | otherwise = pure False
  where
    mayGrow = case callOf (definitionOf new) of
      Just (var, _) -> not (isOld var || var `elemVarEnv` matched context || shrinks var)
      Nothing -> True
    definitionOf value = case bare value of
      Var var | Just source <- lookupVarEnv (sources context) var -> source
      _ -> value
    shrinks var =
      getOccString var `elem` words "take drop tail init filter delete takeWhile dropWhile difference \\\\"
