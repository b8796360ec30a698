-- | Keeping the line of a thunk through the optimiser. GHC's map gives a thunk
-- its first note of the source, which after inlining is that of the outermost
-- call. So the notes that matter are marked, and at the end put first.
module Heapcensus.Plugin.Notes (hoistMarks, marked) where

import Control.Applicative ((<|>))
import Data.List (isSuffixOf)
import Data.Maybe (listToMaybe)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Syntax

-- | GHC drops a note within another of the same name. The adapter takes this
-- ending off again, as it does for any lambda.
mark :: String
mark = ".\\.(...)"

marked :: String -> CoreExpr -> CoreExpr
marked name expression = case (spanOf expression, bare expression) of
  (Just place, App {}) -> withNote place
  (Just place, Let {}) -> withNote place
  (Just place, Case {}) -> withNote place
  _ -> expression
  where
    withNote place = Tick (sourceNote place (name ++ mark)) expression

hoistMarks :: CoreProgram -> CoreProgram
hoistMarks = map (eachValue (hoist False))

eachValue :: (CoreExpr -> CoreExpr) -> CoreBind -> CoreBind
eachValue change bind = case bind of
  NonRec var body -> NonRec var (changed var body)
  Rec pairs -> Rec [(var, changed var body) | (var, body) <- pairs]
  where
    changed var = if isId var && not (isJoinId var) then change else within

-- | The last mark is the innermost. In a local thunk it may have sunk past the
-- evaluation of what the thunk needs.
hoist :: Bool -> CoreExpr -> CoreExpr
hoist mayHaveSunk thunk = maybe id Tick (lastMark thunk) (within thunk)
  where
    lastMark expression = case expression of
      Tick tick inner ->
        lastMark inner <|> if mark `isSuffixOf` nameOfTick tick then Just tick else Nothing
      Case _ _ _ [alt] | mayHaveSunk -> lastMark =<< listToMaybe (rhssOfAlts [alt])
      Let _ body | mayHaveSunk -> lastMark body
      _ -> Nothing

within :: CoreExpr -> CoreExpr
within expression = case expression of
  App function argument -> App (within function) (hoist True argument)
  Lam var body -> Lam var (within body)
  Let bind body -> Let (eachValue (hoist True) bind) (within body)
  Case subject var ty alts ->
    caseOf (within subject) var ty [(con, vars, within body) | (con, vars, body) <- branchesOf alts]
  Cast inner coercion -> Cast (within inner) coercion
  Tick tick inner -> Tick tick (within inner)
  _ -> expression
