{-# LANGUAGE CPP #-}
{-# OPTIONS_GHC -Wno-dodgy-imports -Wno-unused-imports -Wno-duplicate-exports #-}

-- | GHC's interface for plugins, the same in every version.
module Heapcensus.Plugin.Compat
  ( module GHC.Plugins,
    Branch,
    PrimOp (..),
    addStub,
    branchesOf,
    caseOf,
    dataLabel,
    dynamicCall,
    eqType,
    forgetPluginPackage,
    makesOnlyObjectCode,
    nameOfTick,
    primitive,
    scaledMult,
    scaledThing,
    sourceNote,
    spanOfTick,
    toAny,
  )
where

import GHC.Builtin.PrimOps (PrimOp (IntGtOp, IntSubOp, ReadOffAddrOp_Addr, ReadOffAddrOp_Int, ReadOffAddrOp_Word, WriteOffAddrOp_Int))
import GHC.Core.Multiplicity (scaledMult, scaledThing)
import GHC.Core.TyCo.Rep (UnivCoProvenance (PluginProv))
import GHC.HsToCore.Foreign.Call (mkFCall)
import GHC.Plugins hiding (Kind, Target (..), braces, count, int, only, word)
import GHC.Types.ForeignCall
#if __GLASGOW_HASKELL__ >= 902
import GHC.Driver.Backend
import GHC.Types.ForeignStubs
import GHC.Unit.Module.Deps
import GHC.Types.Tickish
#endif
#if __GLASGOW_HASKELL__ >= 904
import GHC.Builtin.PrimOps.Ids (primOpId)
#else
import GHC.Types.Id.Make (mkPrimOpId)
#endif
#if __GLASGOW_HASKELL__ >= 906
import GHC.Core.TyCo.Compare (eqType)
#endif

type Branch = (AltCon, [Var], CoreExpr)

branchesOf :: [CoreAlt] -> [Branch]
caseOf :: CoreExpr -> Var -> Type -> [Branch] -> CoreExpr
addStub :: String -> ForeignStubs -> ForeignStubs
#if __GLASGOW_HASKELL__ >= 902
branchesOf alts = [(con, vars, body) | Alt con vars body <- alts]
caseOf subject var ty branches = Case subject var ty [Alt c vs e | (c, vs, e) <- branches]
#else
branchesOf = id
caseOf = Case

type CoreTickish = Tickish Id
#endif

spanOfTick :: CoreTickish -> Maybe RealSrcSpan
spanOfTick (SourceNote place _) = Just place
spanOfTick _ = Nothing

sourceNote :: RealSrcSpan -> String -> CoreTickish
nameOfTick :: CoreTickish -> String
#if __GLASGOW_HASKELL__ >= 908
sourceNote place = SourceNote place . LexicalFastString . mkFastString
nameOfTick (SourceNote _ (LexicalFastString name)) = unpackFS name
#else
sourceNote = SourceNote
nameOfTick (SourceNote _ name) = name
#endif
nameOfTick _ = ""

#if __GLASGOW_HASKELL__ >= 904
addStub code stubs = appendStubC stubs (CStub (vcat (map text (lines code))) [] [])
#elif __GLASGOW_HASKELL__ >= 902
addStub code stubs = appendStubC stubs (CStub (vcat (map text (lines code))))
#else
addStub code stubs = appendStubC stubs (vcat (map text (lines code)))
#endif

-- | Byte code has no C stub to call.
makesOnlyObjectCode :: DynFlags -> Bool
#if __GLASGOW_HASKELL__ >= 906
makesOnlyObjectCode flags =
  backendWritesFiles (backend flags) && not (gopt Opt_ByteCodeAndObjectCode flags)
#elif __GLASGOW_HASKELL__ >= 902
makesOnlyObjectCode = backendProducesObject . backend
#else
makesOnlyObjectCode = isObjectTarget . hscTarget
#endif

-- | An unsafe call of the C function that its first argument points to.
dynamicCall :: DynFlags -> Unique -> [CoreExpr] -> Type -> CoreExpr
primitive :: PrimOp -> CoreExpr
-- | Before 9.4, GHC would link the program with the plugin and all it needs.
forgetPluginPackage :: ModGuts -> ModGuts
#if __GLASGOW_HASKELL__ >= 904
dynamicCall _ unique = mkFCall unique unsafeCall
primitive = Var . primOpId
forgetPluginPackage = id
#else
dynamicCall flags unique = mkFCall flags unique unsafeCall
primitive = Var . mkPrimOpId
forgetPluginPackage guts = guts {mg_deps = needs {dep_pkgs = filter isOther (dep_pkgs needs)}}
  where
    needs = mg_deps guts
    isOther = (/= "heapcensus-plugin") . unitIdString . fst
#endif

unsafeCall :: ForeignCall
unsafeCall = CCall (CCallSpec DynamicTarget CCallConv PlayRisky)

dataLabel :: String -> CoreExpr
#if __GLASGOW_HASKELL__ >= 912
dataLabel symbol = Lit (LitLabel (mkFastString symbol) IsData)
#else
dataLabel symbol = Lit (LitLabel (mkFastString symbol) Nothing IsData)
#endif

-- | C gets a lifted value as the pointer that it is, evaluated or not.
toAny :: CoreExpr -> CoreExpr
toAny value = Cast value (coercion Representational (exprType value) (anyTypeOfKind liftedTypeKind))
  where
#if __GLASGOW_HASKELL__ >= 912
    coercion = mkUnivCo (PluginProv "heapcensus") []
#else
    coercion = mkUnivCo (PluginProv "heapcensus")
#endif
