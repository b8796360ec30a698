-- | Which field of a record a value is bound for, in the ways that people build
-- records.
module Heapcensus.Plugin.Fields
  ( Builders,
    buildersOf,
    fieldsOfActions,
    isWrapper,
    storedFields,
  )
where

import Data.Maybe (fromMaybe, isJust)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax

-- | The module's functions that put a parameter straight into a field.
type Builders = VarEnv [Maybe Label]

buildersOf :: CoreProgram -> Builders
buildersOf binds =
  mkVarEnv
    [ (var, fields)
      | (var, body) <- flattenBinds binds,
        let fields = fieldsOfParameters emptyVarEnv body,
        any isJust fields
    ]

-- | Of the arguments that a function is still to be given.
fieldsOfParameters :: Builders -> CoreExpr -> [Maybe Label]
fieldsOfParameters builders function = case (bare function, callOf function) of
  -- A constructor that has some of its fields shares them by a let.
  (Let _ body, _) -> fieldsOfParameters builders body
  (Lam {}, _) -> map (lookupVarEnv (storedFields builders function)) (parametersOf function)
  (_, Just (builder, given)) -> drop (length given) (fieldsOfBuilder builders builder)
  _ -> []

fieldsOfBuilder :: Builders -> Var -> [Maybe Label]
fieldsOfBuilder builders builder = case isDataConId_maybe builder of
  Just con ->
    let fields = map (Just . labelOfField (dataConTyCon con)) (dataConFieldLabels con)
        dictionaries = idArity builder - length fields
     in replicate dictionaries Nothing ++ fields
  Nothing -> fromMaybe [] (lookupVarEnv builders builder)

-- | The variables that the expression puts straight into a record's field.
storedFields :: Builders -> CoreExpr -> VarEnv Label
storedFields builders = mkVarEnv . reverse . concatMap stored . parts
  where
    stored expression@App {}
      | Just (function, arguments) <- callOf expression =
          [ (var, field)
            | (Just field, argument) <- zip (fieldsOfBuilder builders function) arguments,
              Var var <- [unwrapped argument]
          ]
    stored (Cast inner coercion)
      | Var var <- bare inner,
        Just con <- tyConAppTyCon_maybe (coercionRKind coercion),
        isNewTyCon con,
        [field] <- tyConFieldLabels con =
          [(var, labelOfField con field)]
    stored _ = []

-- | Takes off newtypes, and constructors such as 'Just'.
unwrapped :: CoreExpr -> CoreExpr
unwrapped value = case (bare value, callOf value) of
  (Cast inner _, _) -> unwrapped inner
  (_, Just (function, [inner])) | isWrapper function -> unwrapped inner
  (other, _) -> other

-- | A constructor of one value, to which it gives no name.
isWrapper :: Var -> Bool
isWrapper = maybe False wraps . isDataConId_maybe
  where
    wraps con = dataConSourceArity con == 1 && null (dataConFieldLabels con)

-- | For each argument of a call such as @Env \<$> a@, the field that gets its
-- result. The first argument is the class's dictionary.
fieldsOfActions :: Builders -> Var -> [CoreExpr] -> [Maybe Label]
fieldsOfActions builders operator = fst . lifting builders operator

-- | The same, and the fields that are still to come.
lifting :: Builders -> Var -> [CoreExpr] -> ([Maybe Label], [Maybe Label])
lifting builders operator arguments = case (getOccString operator, arguments) of
  (name, _ : function : actions)
    | name `elem` words "pure return <$> <$!> fmap liftA liftA2 liftA3 liftM liftM2 liftM3 liftM4 liftM5" ->
        giving 2 (length actions) (fieldsOfParameters builders function)
  (name, [_, earlier, _]) | name `elem` ["<*>", "ap"] -> giving 2 1 (remaining earlier)
  ("<&>", [_, _, function]) -> giving 1 1 (fieldsOfParameters builders function)
  ("<*", [_, earlier, _]) -> ([], remaining earlier)
  _ -> ([], [])
  where
    giving skipped actions fields = (replicate skipped Nothing ++ take actions fields, drop actions fields)
    remaining = maybe [] (snd . uncurry (lifting builders)) . callOf
