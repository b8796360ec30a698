-- | The calls that get a probe: those of a library's functions that make or
-- write a cell, add to a container or start a thread.
module Heapcensus.Plugin.Calls (makesCell, probeCall) where

import Control.Applicative ((<|>))
import Control.Monad (guard, mfilter, msum)
import Data.List (find, findIndex, findIndices, isPrefixOf, isSuffixOf)
import Data.Maybe (fromMaybe, isJust, listToMaybe)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Context
import Heapcensus.Plugin.Probes
import Heapcensus.Plugin.Shapes
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax

-- | A function with its type arguments.
data Call = Call
  { context :: Context,
    callee :: Var,
    function :: CoreExpr,
    parameters :: [Type],
    result :: Type
  }

signature :: Type -> ([Type], Type)
signature ty = case splitFunTys ty of (scaled, rest) -> (map scaledThing scaled, rest)

-- | The signature as it was declared, in which a variable is not yet a cell.
declared :: Call -> ([Type], Type)
declared = signature . dropForAlls . idType . callee

startsWithOneOf :: Var -> String -> Bool
startsWithOneOf var = any (`isPrefixOf` getOccString var) . words

argument :: Call -> Int -> Maybe CoreExpr
argument call index = listToMaybe (drop index (pending (context call)))

labelOfArgument :: Call -> Int -> Maybe Label
labelOfArgument call index = labelOfValue (context call) =<< argument call index

-- | The function is given its type arguments and no others.
probeCall :: Context -> Var -> CoreExpr -> Rewrite CoreExpr
probeCall here var applied = fromMaybe (pure applied) $ do
  guard (isLibrary (home here) var && all isLifted (given : taken))
  msum . map ($ Call here var applied taken given) $
    if isAction given then [probeMaker, probeWriter, probeStore, probeFork] else [probeInsert]
  where
    (taken, given) = signature (exprType applied)

probed :: Call -> Kind -> Maybe Label -> Type ->
  (Int -> [CoreExpr] -> CoreExpr -> Rewrite CoreExpr) -> Rewrite CoreExpr
probed call kind name ty wrap = do
  site <- addSiteHere (context call) {place = placeOfCall (context call)} kind name ty
  withParameters (length (parameters call)) (function call) $ \arguments ->
    wrap site arguments (mkApps (function call) arguments)

-- | A call that is the whole body of a function has only that function's note,
-- which may start lines before. Its first argument that has a note is nearer.
placeOfCall :: Context -> Maybe RealSrcSpan
placeOfCall here = case (place here, msum (map spanOf (pending here))) of
  (Just whole, Just part)
    | whole `containsSpan` part && srcSpanStartLine whole < srcSpanStartLine part ->
        Just (mkRealSrcSpan (realSrcSpanStart part) (realSrcSpanEnd whole))
  (whole, _) -> whole

-- | Whether a library's function, whose action gives this type, makes a cell.
makesCell :: Var -> Type -> Bool
makesCell var made = var `startsWithOneOf` "new dup clone thaw unsafeNew" && isCell made

probeMaker :: Call -> Maybe (Rewrite CoreExpr)
probeMaker call = do
  made <- mfilter (makesCell (callee call)) (lastArgument (result call))
  pure (probed call Makes (label (context call)) made (\site _ -> afterAction site))

-- | The writers of these types are strict in the cell, so a probe may open it.
probeWriter :: Call -> Maybe (Rewrite CoreExpr)
probeWriter call = do
  index <-
    findIndex ((`elem` words "IORef MVar TVar TMVar Chan TChan TQueue TBQueue") . headName)
      (fst (declared call))
  cell <- mfilter canGrow (listToMaybe (drop index (parameters call)))
  within <- writtenCell cell
  (kind, _) <- find (startsWithOneOf (callee call) . snd) verbs
  let wrap site shown =
        if kind == Takes then beforeAction site shown else aroundWrite site shown nothing
  pure (probed call kind (labelOfArgument call index) cell
    (\site arguments -> wrap site (within (arguments !! index))))
  where
    verbs = [(Takes, "take"), (Puts, "put tryPut"), (Writes, "write modify atomic swap state")]
    -- A counter costs nothing, unless it is given a chain of thunks.
    canGrow cell = not (holdsOneScalar cell && "'" `isSuffixOf` getOccString (callee call))
    holdsOneScalar = maybe False isScalar . lastArgument

probeStore :: Call -> Maybe (Rewrite CoreExpr)
probeStore call = do
  guard (getOccString (callee call) `elem` words "writeArray unsafeWrite write")
  index <-
    findIndex ((`elem` words "IOArray MVector MutableArray") . headName)
      (parameters call)
  guard (length (parameters call) == index + 3)
  within <- writtenCell (parameters call !! index)
  pure . probed call Stores (labelOfArgument call index) (parameters call !! index) $
    \site arguments -> aroundWrite site (within (arguments !! index)) (pointer (last arguments))

-- | A list is left alone, or it would no longer fuse.
probeInsert :: Call -> Maybe (Rewrite CoreExpr)
probeInsert call = do
  guard (callee call `startsWithOneOf` "insert alter adjust update union |> <| ><")
  guard (isContainer (result call) && tyConAppTyCon_maybe (result call) /= Just listTyCon)
  let candidates = reverse (findIndices (eqType (result call)) (parameters call))
  index <- find (isJust . labelOfArgument call) candidates <|> listToMaybe candidates
  pure . probed call Inserts (label (context call) <|> labelOfArgument call index) (result call) $
    \site arguments -> aroundChange site (arguments !! index)

probeFork :: Call -> Maybe (Rewrite CoreExpr)
probeFork call = do
  thread <- mfilter ((`elem` ["ThreadId", "Async"]) . headName) (lastArgument (snd (declared call)))
  index <- findIndex (isAction . snd . signature . dropForAlls) (parameters call)
  pure (probed call Forks (entryPoint (context call) =<< argument call index) thread
    (\site _ -> afterAction site))

-- | The user's function that a thread runs, if its action is a call of one.
entryPoint :: Context -> CoreExpr -> Maybe Label
entryPoint here action = case callOf action of
  Just (var, arguments)
    | isLibrary (home here) var ->
        entryPoint here =<< wrapped (getOccString var) (reverse arguments)
    | isExternalName (getName var) -> Just (Label (getOccString var) (moduleOf var) 0)
    | var `elemVarEnv` sources here || var `elemVarEnv` enclosing here || var `elemVarSet` topLevel here ->
        labelOfVariable var
  _ -> Nothing
  where
    wrapped name (inner : _) | name `elem` words "forever void" = Just inner
    wrapped name (_ : inner : _)
      | name `elem` words "catch finally onException runReaderT evalStateT" = Just inner
    wrapped _ _ = Nothing
