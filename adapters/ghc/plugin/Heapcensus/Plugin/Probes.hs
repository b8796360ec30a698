-- | The Core that calls the adapter. No probe evaluates or keeps anything that
-- the code beside it would not, and all that one needs is done in the branch
-- that only a recorded program takes.
module Heapcensus.Plugin.Probes
  ( Subject,
    afterAction,
    aroundChange,
    aroundResult,
    aroundWrite,
    beforeAction,
    nothing,
    pointer,
    withParameters,
    writtenCell,
  )
where

import Data.Maybe (listToMaybe)
import GHC.Builtin.Types.Prim
import GHC.Types.Id.Make (realWorldPrimId)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Shapes
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Stub

-- | What follows a step, given the world and what the step returned.
type Continuation = CoreExpr -> CoreExpr -> Rewrite CoreExpr

-- | Works out what a probe is shown, and passes that on.
type Subject = (CoreExpr -> Rewrite CoreExpr) -> Rewrite CoreExpr

nothing :: Subject
nothing = ($ word 0)

-- | A lifted value as it is, evaluated or not.
pointer :: CoreExpr -> Subject
pointer value = ($ toAny value)

-- | The primitive cell in a value of the type. Of a channel that is the end for
-- writing, its second: showing the other could keep every message alive.
writtenCell :: Type -> Maybe (CoreExpr -> Subject)
writtenCell ty
  | isPrimitiveCell ty = Just (flip ($))
  | Just (coercion, inner) <- topNormaliseNewType_maybe ty =
      (. (`Cast` coercion)) <$> writtenCell inner
  | Just (record, arguments) <- splitTyConApp_maybe ty,
    [con] <- tyConDataCons record,
    isVanillaDataCon con = do
      let fields = map scaledThing (dataConInstArgTys con arguments)
          isEnd field = isPrimitiveCell field || headName field `elem` ["MVar", "TVar"]
      (index, field) <- listToMaybe (reverse (take 2 (filter (isEnd . snd) (zip [0 ..] fields))))
      within <- writtenCell field
      pure $ \value use -> do
        parts <- mapM newVariable fields
        matching value (DataAlt con) parts (const (within (Var (parts !! index)) use))
  | otherwise = Nothing

newVariable :: Type -> Rewrite Var
newVariable = mkSysLocalM (fsLit "probed") manyDataConTy

word, int :: Int -> CoreExpr
word = Lit . LitNumber LitNumWord . toInteger
int = Lit . LitNumber LitNumInt . toInteger

matching :: CoreExpr -> AltCon -> [Var] -> (CoreExpr -> Rewrite CoreExpr) -> Rewrite CoreExpr
matching subject con parts next = do
  whole <- newVariable (exprType subject)
  body <- next (Var whole)
  pure (caseOf subject whole (exprType body) [(con, parts, body)])

unpair :: CoreExpr -> Continuation -> Rewrite CoreExpr
unpair pair next = do
  world <- newVariable realWorldStatePrimTy
  value <- newVariable (last (tyConAppArgs (exprType pair)))
  matching pair (DataAlt (tupleDataCon Unboxed 2)) [world, value] (const (next (Var world) (Var value)))

pairOf :: CoreExpr -> CoreExpr -> CoreExpr
pairOf world value = mkConApp (tupleDataCon Unboxed 2) (map Type arguments ++ [world, value])
  where
    arguments = tyConAppArgs (mkTupleTy Unboxed [realWorldStatePrimTy, exprType value])

ifZero :: CoreExpr -> CoreExpr -> CoreExpr -> Rewrite CoreExpr
ifZero number zero other = do
  ignored <- newVariable (exprType number)
  let nought = if exprType number `eqType` intPrimTy then LitNumInt else LitNumWord
  pure (caseOf number ignored (exprType zero)
    [(DEFAULT, [], other), (LitAlt (LitNumber nought 0), [], zero)])

-- | Reads or writes a word at an address.
access :: PrimOp -> CoreExpr -> Int -> [CoreExpr] -> CoreExpr
access operation address index rest =
  mkApps (primitive operation) ([Type realWorldTy, address, int index] ++ rest)

-- | Stands between a recorded program and a call of the adapter. It is given
-- the module's table, the world, and how to make the call.
type Gate = CoreExpr -> CoreExpr -> (CoreExpr -> Rewrite CoreExpr) -> Rewrite CoreExpr

-- | Most writes are not sampled, and a call would cost them several times this.
countingDown :: Int -> Gate
countingDown site table start call =
  unpair (access ReadOffAddrOp_Addr table barIndex [start]) $ \located place ->
    unpair (access ReadOffAddrOp_Int place 0 [located]) $ \barred bar ->
      unpair (access ReadOffAddrOp_Int table (countdownIndex site) [barred]) $ \world left -> do
        let less = mkApps (primitive IntSubOp) [left, int 1]
        passed <- matching (access WriteOffAddrOp_Int table (countdownIndex site) [less, world]) DEFAULT [] (pure . noToken)
        called <- call world
        ifZero (mkApps (primitive IntGtOp) [left, bar]) called passed

noToken :: CoreExpr -> CoreExpr
noToken world = pairOf world (word 0)

-- | Gives a world and a token.
callAdapter :: Gate -> Int -> CoreExpr -> Subject -> CoreExpr -> Rewrite CoreExpr
callAdapter gate site token subject start = do
  Target flags home <- getTarget
  unique <- getUniqueM
  let table = dataLabel (moduleSymbol home)
  unpair (access ReadOffAddrOp_Word table probeIndex [start]) $ \world function -> do
    let call ready = subject $ \shown ->
          pure (dynamicCall flags unique [function, table, word site, token, shown, ready] (exprType (noToken world)))
    ifZero function (noToken world) =<< gate table world call

-- | The first or only call at a site. A second is made only if its token is not
-- zero.
probe :: Int -> Subject -> CoreExpr -> Rewrite CoreExpr
probe site = callAdapter (countingDown site) site (word 0)

-- | The second call at a site, if it is wanted; then whatever follows.
conclude :: Int -> CoreExpr -> Subject -> CoreExpr -> (CoreExpr -> CoreExpr) -> Rewrite CoreExpr
conclude site token subject world next = do
  second <- ifZero token (noToken world) =<< callAdapter (\_ ready call -> call ready) site token subject world
  unpair second (\end _ -> pure (next end))

-- | Rebuilds an action from a function of the world, which is given a way to
-- run the original. That is shared between runs, as it was.
rebuild :: CoreExpr -> ((CoreExpr -> CoreExpr) -> CoreExpr -> Rewrite CoreExpr) -> Rewrite CoreExpr
rebuild action build = case topNormaliseNewType_maybe (exprType action) of
  Nothing -> pure action
  Just (coercion, _) -> do
    shared <- newVariable (exprType action)
    world <- newVariable realWorldStatePrimTy
    body <- build (App (Cast (Var shared) coercion)) (Var world)
    pure (Let (NonRec shared action) (Cast (Lam world body) (mkSymCo coercion)))

around :: Int -> Subject -> (CoreExpr -> Subject) -> CoreExpr -> Rewrite CoreExpr
around site before after action = rebuild action $ \run start -> do
  first <- probe site before start
  unpair first $ \probed token ->
    unpair (run probed) $ \done result ->
      conclude site token (after result) done (`pairOf` result)

aroundWrite :: Int -> Subject -> Subject -> CoreExpr -> Rewrite CoreExpr
aroundWrite site before = around site before . const

aroundResult :: Int -> CoreExpr -> Rewrite CoreExpr
aroundResult site = around site nothing pointer

beforeAction :: Int -> Subject -> CoreExpr -> Rewrite CoreExpr
beforeAction site subject action = rebuild action $ \run start -> do
  only <- probe site subject start
  unpair only (\probed _ -> pure (run probed))

afterAction :: Int -> CoreExpr -> Rewrite CoreExpr
afterAction site action = rebuild action $ \run start ->
  unpair (run start) $ \done result -> do
    only <- probe site (pointer result) done
    unpair only (\end _ -> pure (pairOf end result))

-- | Shows a container, and then the one that a pure function makes from it.
aroundChange :: Int -> CoreExpr -> CoreExpr -> Rewrite CoreExpr
aroundChange site old change = do
  first <- probe site (pointer old) (Var realWorldPrimId)
  unpair first $ \probed token ->
    matching change DEFAULT [] $ \new -> conclude site token (pointer new) probed (const new)

-- | Eta-expands a function by some of its parameters, which the simplifier
-- undoes. So a call is probed however its arguments come: by @$@, @.@ or @>>=@.
withParameters :: Int -> CoreExpr -> ([CoreExpr] -> Rewrite CoreExpr) -> Rewrite CoreExpr
withParameters count function build = do
  let parameter ty = mkSysLocalM (fsLit "probed") (scaledMult ty) (scaledThing ty)
  parameters <- mapM parameter (take count (fst (splitFunTys (exprType function))))
  mkLams parameters <$> build (map Var parameters)
