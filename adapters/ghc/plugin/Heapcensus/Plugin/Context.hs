-- | What the rewrite knows about the place that it has reached.
module Heapcensus.Plugin.Context
  ( Context (..),
    addSiteHere,
    derivesFrom,
    inside,
    labelOfValue,
    placeOfValue,
  )
where

import Control.Applicative ((<|>))
import Control.Monad (join)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Fields (Builders)
import Heapcensus.Plugin.Shapes
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax

data Context = Context
  { home :: Module,
    topLevel :: VarSet,
    builders :: Builders,
    definition :: String,
    place :: Maybe RealSrcSpan,
    -- | The fields that variables end up in.
    stored :: VarEnv Label,
    -- | What local variables were computed from.
    sources :: VarEnv CoreExpr,
    -- | Variables of patterns, and the fields of those that match one.
    matched :: VarEnv (Maybe Label),
    -- | The functions around this place, with their parameters.
    enclosing :: VarEnv [Var],
    -- | Variables of a pattern that is still being matched.
    unnamed :: [Var],
    -- | The arguments that this expression is about to be given.
    pending :: [CoreExpr],
    -- | What this value, or the result of this action, is about to be called.
    label :: Maybe Label
  }

-- | For a part of an expression, which inherits nothing from its position.
inside :: Context -> Context
inside context = context {unnamed = [], pending = [], label = Nothing}

addSiteHere :: Context -> Kind -> Maybe Label -> Type -> Rewrite Int
addSiteHere context kind name ty =
  addSite (Site kind (place context) name (headName ty) (definition context))

-- | The field that a value was taken from, or else its variable.
labelOfValue :: Context -> CoreExpr -> Maybe Label
labelOfValue context value = case bare value of
  Var var ->
    join (lookupVarEnv (matched context) var)
      <|> (selectedField =<< lookupVarEnv (sources context) var)
      <|> labelOfVariable var
  other -> selectedField other

-- | Whether an expression uses such a variable, itself or by a local definition.
derivesFrom :: Context -> (Var -> Bool) -> CoreExpr -> Bool
derivesFrom context wanted = go (3 :: Int)
  where
    go depth = any (leadsTo depth) . occurrences
    leadsTo depth var =
      wanted var || (depth > 1 && maybe False (go (depth - 1)) (lookupVarEnv (sources context) var))

-- | Where a value is computed, which for a variable is where it was defined.
placeOfValue :: Context -> CoreExpr -> Maybe RealSrcSpan
placeOfValue context value = defined <|> spanOf value <|> place context
  where
    defined = case bare value of
      Var var -> lookupVarEnv (sources context) var >>= spanOf
      _ -> Nothing
