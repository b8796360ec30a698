-- | Lines that compute a field, or a loop's variable, from its old value. They
-- get a site and no probe, which could keep alive what the optimiser drops.
module Heapcensus.Plugin.Updates (noteFieldUpdate, noteLoopUpdates) where

import Control.Monad (forM_, void, when, zipWithM_)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Context
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax

noteFieldUpdate :: Context -> Maybe Label -> CoreExpr -> Rewrite ()
noteFieldUpdate context name new = forM_ name $ \field ->
  let selects var = isRecordSelector var && '.' : getOccString var == dropWhile (/= '.') (labelName field)
      isOld var = selects var || lookupVarEnv (matched context) var == Just name
   in note context name isOld new

-- | For a call, from within a function, of that function.
noteLoopUpdates :: Context -> Var -> Rewrite ()
noteLoopUpdates context callee = forM_ (lookupVarEnv (enclosing context) callee) $ \own ->
  zipWithM_ (\old -> note context (labelOfVariable old) (== old)) own (pending context)

note :: Context -> Maybe Label -> (Var -> Bool) -> CoreExpr -> Rewrite ()
note context name isOld new =
  when (mayGrow && derivesFrom context isOld new) . void $
    addSiteHere context {place = placeOfValue context new} Updates name (exprType new)
  where
    mayGrow = case callOf (definitionOf new) of
      Just (var, _) -> not (isOld var || var `elemVarEnv` matched context || shrinks var)
      Nothing -> True
    definitionOf value = case bare value of
      Var var | Just source <- lookupVarEnv (sources context) var -> source
      _ -> value
    shrinks var = getOccString var `elem` words "take drop tail init filter delete takeWhile dropWhile difference \\\\"
