-- | What a type says about how a value of it can hold or grow.
module Heapcensus.Plugin.Shapes
  ( headName,
    holdsCell,
    isAction,
    isCell,
    isContainer,
    isLifted,
    isPrimitiveCell,
    isScalar,
    lastArgument,
    mayHoldCell,
    wrapsCell,
  )
where

import GHC.Builtin.Types.Prim
import Heapcensus.Plugin.Compat

-- | The name of a type's constructor, or else nothing.
headName :: Type -> String
headName = maybe "" getOccString . tyConAppTyCon_maybe

lastArgument :: Type -> Maybe Type
lastArgument = fmap snd . splitAppTy_maybe

isLifted :: Type -> Bool
isLifted = isLiftedTypeKind . typeKind

-- | An @IO@ or @STM@ action, which a probe can be put around.
isAction :: Type -> Bool
isAction ty = case splitTyConApp_maybe ty of
  Just (con, [_]) ->
    getOccString con `elem` ["IO", "STM"]
      && maybe False (takesWorld . snd) (topNormaliseNewType_maybe ty)
  _ -> False
  where
    takesWorld inner = case splitFunTys inner of
      ([world], result) -> scaledThing world `eqType` realWorldStatePrimTy && isUnboxedTupleType result
      _ -> False

-- | The fields of a type that has one constructor.
partsOf :: Type -> [Type]
partsOf ty = case splitTyConApp_maybe ty of
  Just (con, arguments)
    | [only] <- tyConDataCons con,
      isVanillaDataCon only,
      length arguments == tyConArity con ->
        map scaledThing (dataConInstOrigArgTys only arguments)
  _ -> []

isPrimitiveCell :: Type -> Bool
isPrimitiveCell ty = maybe False (`elem` primitives) (tyConAppTyCon_maybe ty)
  where
    primitives =
      [mutVarPrimTyCon, mVarPrimTyCon, tVarPrimTyCon, mutableArrayPrimTyCon, smallMutableArrayPrimTyCon]

-- | What lies within a few records of the value. The search is bounded, as
-- records can be wide and recursive.
nearParts :: Type -> [Type]
nearParts ty = take 400 (concat (take 7 (iterate (concatMap partsOf) [ty])))

holdsCell :: Type -> Bool
holdsCell = any isPrimitiveCell . nearParts

-- | A function may have one among its free variables.
mayHoldCell :: Type -> Bool
mayHoldCell = any (\part -> isPrimitiveCell part || isFunTy part) . nearParts

-- | A cell, channel or array of some element type: not a record of them.
isCell :: Type -> Bool
isCell ty = case splitTyConApp_maybe ty of
  Just (con, _ : _) -> not (isTupleTyCon con) && null (tyConFieldLabels con) && holdsCell ty
  _ -> False

-- | Such as @newtype Journal = Journal (IORef [Text])@.
wrapsCell :: Type -> Bool
wrapsCell ty = case partsOf ty of
  [part] -> isCell part && maybe False (null . tyConFieldLabels) (tyConAppTyCon_maybe ty)
  _ -> False

-- | A recursive type, such as a map. The optimiser never unboxes one, so a probe
-- may look at it for nothing.
isContainer :: Type -> Bool
isContainer ty = case tyConAppTyCon_maybe (maybe ty snd (topNormaliseNewType_maybe ty)) of
  Just con | cons@(_ : _ : _) <- tyConDataCons con -> any (any (mentions con) . fieldTypes) cons
  _ -> False
  where
    fieldTypes = map scaledThing . dataConOrigArgTys
    mentions con = elementOfUniqSet con . tyConsOfType

-- | Once evaluated, a value of the type has one size.
isScalar :: Type -> Bool
isScalar ty = case tyConAppTyCon_maybe plain of
  Just con | isEnumerationTyCon con -> True
  _ | [part] <- partsOf plain -> not (isLifted part) && headName part `elem` numbers
  _ -> False
  where
    plain = maybe ty snd (topNormaliseNewType_maybe ty)
    numbers =
      ["Char#", "Double#", "Float#"]
        ++ [kind ++ bits ++ "#" | kind <- ["Int", "Word"], bits <- ["", "8", "16", "32", "64"]]
