-- | The walk over a module's Core, which carries names to the calls that make
-- cells.
module Heapcensus.Plugin.Rewrite (rewriteModule) where

import Control.Applicative ((<|>))
import Control.Monad (foldM, guard, mfilter, zipWithM)
import Data.List (dropWhileEnd)
import Data.Maybe (isJust)
import GHC.Core.Opt.OccurAnal (occurAnalyseExpr)
import Heapcensus.Plugin.Calls
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Context
import Heapcensus.Plugin.Fields
import Heapcensus.Plugin.Notes
import Heapcensus.Plugin.Probes
import Heapcensus.Plugin.Shapes
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax
import Heapcensus.Plugin.Updates

rewriteModule :: CoreProgram -> Rewrite CoreProgram
rewriteModule binds = do
  owner <- targetModule <$> getTarget
  let defined = mkVarSet (bindersOfBinds binds)
      known = buildersOf binds
      start var body =
        Context owner defined known (getOccString var) Nothing (storedFields known body)
          emptyVarEnv emptyVarEnv emptyVarEnv [] [] Nothing
      isCode ty = isFunTy ty || isAction ty
      asValue var
        | isUsersName var && not (isCode (dropForAlls (idType var))) = marked (getOccString var)
        | otherwise = id
  mapM (eachBinding (\var body -> rewriteBinding (start var body) var (asValue var body))) binds

eachBinding :: (Var -> CoreExpr -> Rewrite (Var, CoreExpr)) -> CoreBind -> Rewrite CoreBind
eachBinding change (NonRec var body) = uncurry NonRec <$> change var body
eachBinding change (Rec pairs) = Rec <$> mapM (uncurry change) pairs

-- | A function marked INLINE keeps a copy of its body, which callers get.
rewriteBinding :: Context -> Var -> CoreExpr -> Rewrite (Var, CoreExpr)
rewriteBinding outer var body
  | not (isId var) || isDFunId var = pure (var, body)
  | otherwise = do
      rewritten <- rewrite context body
      case realIdUnfolding var of
        copy@CoreUnfolding {uf_tmpl = template} | isStableUnfolding copy -> do
          probed <- rewrite context {stored = storedFields (builders context) template} template
          pure (var `setIdUnfolding` copy {uf_tmpl = occurAnalyseExpr probed}, rewritten)
        _ -> pure (var, rewritten)
  where
    context =
      (inside outer)
        { enclosing = extendVarEnv (enclosing outer) var (parametersOf body),
          label = if holdsCell (idType var) then labelFor outer var else lookupVarEnv (stored outer) var
        }

labelFor :: Context -> Var -> Maybe Label
labelFor context var = lookupVarEnv (stored context) var <|> labelOfVariable var

rewrite :: Context -> CoreExpr -> Rewrite CoreExpr
rewrite context expression = case expression of
  Tick tick inner -> Tick tick <$> rewrite context {place = spanOfTick tick <|> place context} inner
  _ | Just made <- unnamedResult context expression -> do
        site <- addSiteHere context (namingOf made) (label context) made
        aroundResult site =<< rewrite context {label = Nothing} expression
  _ | Just filled <- filledField context expression -> do
        site <- addSiteHere context Fills (label context) filled
        afterAction site =<< rewrite context {label = Nothing} expression
  Var _ -> rewriteCall context expression []
  App {} -> uncurry (rewriteCall context) (collectArgs expression)
  Lam {} ->
    let (vars, body) = collectBinders expression
     in mkLams vars <$> rewriteScope (inside context) vars body
  Cast inner coercion -> (`Cast` coercion) <$> rewrite (inside context) inner
  Let bind body ->
    let known = context {sources = extendVarEnvList (sources context) (flattenBinds [bind]), pending = []}
     in Let <$> eachBinding (rewriteBinding known) bind <*> rewrite known {label = Nothing} body
  Case subject var ty alts -> do
    probed <- rewrite (inside context) subject
    let known =
          context
            { sources = extendVarEnv (sources context) var subject,
              pending = [],
              label = if isAction ty then label context else Nothing
            }
    caseOf probed var ty <$> mapM (rewriteBranch known) (branchesOf alts)
  _ -> pure expression

rewriteBranch :: Context -> Branch -> Rewrite Branch
rewriteBranch context (con, vars, body) = (,,) con vars <$> rewriteScope context {matched = known} vars body
  where
    known = extendVarEnvList (matched context) (zip (reverse vars) (reverse fields ++ repeat Nothing))
    fields =
      [Just (labelOfField (dataConTyCon record) field) | DataAlt record <- [con], field <- dataConFieldLabels record]

namingOf :: Type -> Kind
namingOf ty = if isCell ty || wrapsCell ty then NamesCell else NamesRecord

-- | A parameter, or a pattern's variable, that goes into a record's field was
-- made out of sight. It is named before the action that it is bound for, once
-- the rest of its pattern can no longer fail.
rewriteScope :: Context -> [Var] -> CoreExpr -> Rewrite CoreExpr
rewriteScope context bound body
  | not (null fields) && anyVarSet isJoinId (exprFreeIds body) = rewrite context {unnamed = map fst fields} body
  | otherwise = rewrite context {unnamed = []} body >>= \rewritten -> foldM name rewritten fields
  where
    vars = unnamed context ++ bound
    fields = filter (canName . fst) [(var, field) | var <- vars, Just field <- [lookupVarEnv (stored context) var]]
    canName var =
      not (var `elemVarEnv` sources context)
        && isLifted (idType var)
        && holdsCell (idType var)
        && isAction (exprType body)
    name action (var, field) = do
      site <- addSiteHere context {place = Nothing} (namingOf (idType var)) (Just field) (idType var)
      beforeAction site (pointer (Var var)) action

-- | The result of an action that has a label and may make cells out of sight.
unnamedResult :: Context -> CoreExpr -> Maybe Type
unnamedResult context expression = do
  _ <- label context
  made <- if isAction (exprType expression) then lastArgument (exprType expression) else Nothing
  case callOf expression of
    Just (var, _)
      | isLibrary (home context) var && (makesCell var made || passesOn var || isReader var) -> Nothing
    _ -> if mayHoldCell made then Just made else Nothing
  where
    isReader var = take 4 (getOccString var) `elem` ["read", "take"]

-- | The result of an action that gives a field a container.
filledField :: Context -> CoreExpr -> Maybe Type
filledField context expression = do
  field <- label context
  guard (not (null (labelModule field)) && isAction (exprType expression))
  mfilter isContainer (lastArgument (exprType expression))

-- | Its result is that of its last argument.
passesOn :: Var -> Bool
passesOn var =
  getOccString var `elem` words "liftIO lift liftBase atomically unsafePerformIO stToIO replicateM"

rewriteCall :: Context -> CoreExpr -> [CoreExpr] -> Rewrite CoreExpr
rewriteCall context function arguments = case function of
  Var var
    | Just con <- isDataConId_maybe var,
      not (null (dataConFieldLabels con)),
      length values == idArity var -> do
        let labels = map (Just . labelOfField (dataConTyCon con)) (dataConFieldLabels con)
            fields = zip labels (map isBanged (dataConImplBangs con))
            dictionaries = replicate (length values - length fields) (Nothing, True)
        mkApps (mkApps function types) <$> zipWithM (rewriteField context) (dictionaries ++ fields) values
    | otherwise -> do
        let contexts =
              drop (valArgCount types) (argumentContexts context var (filter isValArg arguments))
            called = context {pending = values ++ pending context}
        noteLoopUpdates called var
        applied <- mkApps function <$> mapM (rewrite (inside context)) types
        mkApps <$> probeCall called var applied <*> zipWithM rewrite contexts values
  -- A note of the source may stand between a function and its types.
  Tick tick inner
    | isJust (spanOfTick tick) && not (null types) ->
        rewrite context (mkApps (Tick tick (mkApps inner types)) values)
  _ ->
    mkApps
      <$> rewrite context {pending = filter isValArg arguments ++ pending context} function
      <*> mapM (rewrite (inside context)) arguments
  where
    -- A method gets its class's dictionary before its own types.
    types = dropWhileEnd isValArg arguments
    values = drop (length types) arguments

rewriteField :: Context -> (Maybe Label, Bool) -> CoreExpr -> Rewrite CoreExpr
rewriteField context (field, isStrict) value = do
  isUpdate <- noteFieldUpdate context field value
  (if isUpdate && not isStrict then marked (definition context) else id)
    <$> rewrite (inside context) {label = field} value

-- | Knows the few functions through which a name reaches an action.
argumentContexts :: Context -> Var -> [CoreExpr] -> [Context]
argumentContexts context var values = case (getOccString var, values) of
  (name, function : rest)
    | name `elem` ["$", "$!"] ->
        let passes = maybe False (passesOn . fst) (callOf function)
         in context {pending = rest ++ pending context, label = if passes then Nothing else label context}
              : (if passes then named (label context) else plain)
              : repeat plain
  (">>=", [_, action, next])
    | result : _ <- parametersOf next ->
        [plain, named (labelFor context result), plain {sources = extendVarEnv (sources context) result action}]
  (name, [_, function, _])
    | name `elem` ["<$>", "fmap"] && wraps (bare function) -> [plain, plain, named (label context)]
  _
    | passesOn var && null (pending context) -> (plain <$ drop 1 values) ++ [named (label context)]
    | otherwise -> map named (fieldsOfActions (builders context) var values) ++ repeat plain
  where
    plain = inside context
    named name = plain {label = name}
    wraps (Lam _ body) = wraps (bare body)
    wraps function = maybe False (isWrapper . fst) (callOf function)
