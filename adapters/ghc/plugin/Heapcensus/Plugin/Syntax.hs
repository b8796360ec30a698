-- | Reading desugared Core as the source that it came from.
module Heapcensus.Plugin.Syntax
  ( bare,
    callOf,
    declaredAt,
    isLibrary,
    isUsersName,
    labelOfField,
    labelOfVariable,
    moduleOf,
    occurrences,
    parametersOf,
    parts,
    selectedField,
    spanOf,
  )
where

import Control.Applicative ((<|>))
import Data.List (find)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Sites

-- | Such as @Env.byUser@.
labelOfField :: TyCon -> FieldLabel -> Label
labelOfField record field =
  Label (getOccString record ++ "." ++ showSDocUnsafe (ppr (flLabel field))) (moduleOf record) 0

labelOfVariable :: Var -> Maybe Label
labelOfVariable var
  | isUsersName var = Just (Label (getOccString var) "" (maybe 0 srcSpanStartLine (declaredAt (getName var))))
  | otherwise = Nothing

moduleOf :: NamedThing a => a -> String
moduleOf = maybe "" (moduleNameString . moduleName) . nameModule_maybe . getName

declaredAt :: Name -> Maybe RealSrcSpan
declaredAt name = case nameSrcSpan name of
  RealSrcSpan place _ -> Just place
  _ -> Nothing

isUsersName :: Var -> Bool
isUsersName var = not (isSystemName (getName var) || isDerivedOccName (getOccName var))

isLibrary :: Module -> Var -> Bool
isLibrary home = maybe False ((/= moduleUnit home) . moduleUnit) . nameModule_maybe . getName

bare :: CoreExpr -> CoreExpr
bare (Tick _ inner) = bare inner
bare other = other

spanOf :: CoreExpr -> Maybe RealSrcSpan
spanOf (Tick tick inner) = spanOfTick tick <|> spanOf inner
spanOf (Lam _ inner) = spanOf inner
spanOf (Cast inner _) = spanOf inner
spanOf _ = Nothing

-- | The function that is called and its value arguments, seen through @$@.
callOf :: CoreExpr -> Maybe (Var, [CoreExpr])
callOf = go []
  where
    go arguments (Tick _ inner) = go arguments inner
    go arguments (App inner argument) = go ([argument | isValArg argument] ++ arguments) inner
    go (function : arguments) (Var var) | getOccString var `elem` ["$", "$!"] = go arguments function
    go arguments (Var var) = Just (var, arguments)
    go _ _ = Nothing

-- | The expression and all that it contains, in the order of the source.
parts :: CoreExpr -> [CoreExpr]
parts whole = go whole []
  where
    go expression rest = expression : foldr go rest (children expression)
    children (App function argument) = [function, argument]
    children (Lam _ body) = [body]
    children (Let bind body) = rhssOfBind bind ++ [body]
    children (Case subject _ _ alts) = subject : rhssOfAlts alts
    children (Cast inner _) = [inner]
    children (Tick _ inner) = [inner]
    children _ = []

occurrences :: CoreExpr -> [Var]
occurrences expression = [var | Var var <- parts expression]

-- | The field that an expression such as @byUser env@ selects, or that is the
-- result of one such as @asks (byUser . tables)@.
selectedField :: CoreExpr -> Maybe Label
selectedField expression =
  callOf expression >>= \(function, arguments) -> case (getOccString function, arguments) of
    (name, _ : _) | name `elem` ["asks", "gets"] -> selectedBy (last arguments)
    (name, [_, selector, _]) | name `elem` ["<$>", "fmap"] -> selectedBy selector
    (_, [_]) -> fieldOf function
    _ -> Nothing
  where
    selectedBy selector = case callOf selector of
      Just (function, []) -> fieldOf function
      Just (function, [outer, _]) | getOccString function == "." -> selectedBy outer
      _ -> Nothing
    fieldOf selector = do
      record : _ <- Just (fst (splitFunTys (dropForAlls (idType selector))))
      con <- tyConAppTyCon_maybe (scaledThing record)
      labelOfField con <$> find ((== getName selector) . flSelector) (tyConFieldLabels con)

parametersOf :: CoreExpr -> [Var]
parametersOf expression = case bare expression of
  Lam var body -> [var | isId var] ++ parametersOf body
  _ -> []
