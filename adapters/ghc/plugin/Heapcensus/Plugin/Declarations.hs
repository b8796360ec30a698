-- | Sites that need no probe: the layouts of records, and the extents of
-- top-level definitions.
module Heapcensus.Plugin.Declarations (declarations) where

import Control.Applicative ((<|>))
import GHC.Types.RepType (typePrimRep)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Shapes
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Syntax

declarations :: ModGuts -> [Site]
declarations guts =
  concat
    [layout con
      | record <- mg_tcs guts, isDataTyCon record, not (isClassTyCon record),
        con <- tyConDataCons record]
    ++ [ (siteAt Definition (Just place)) {siteLabel = Just (Label (getOccString var) "" 0)}
         | (var, body) <- flattenBinds (mg_binds guts),
           isUsersName var,
           Just place <- [spanOf body <|> declaredAt (getName var)]
       ]

-- | The constructor, then a field for each of its pointers in the heap. The
-- adapter drops a layout whose count differs from that of the info table.
layout :: DataCon -> [Site]
layout con
  | null (dataConFieldLabels con) = []
  | otherwise =
      (siteAt Constructor Nothing) {siteLabel = Just (Label (getOccString con) "" 0)}
        : dictionaries ++ fields
  where
    dictionaries = siteAt Field Nothing <$ dataConOtherTheta con
    fields =
      concat (zipWith3 slots (dataConFieldLabels con) (dataConOrigArgTys con) (dataConImplBangs con))
    slots label ty bang =
      replicate
        (pointers (scaledThing ty) bang)
        (siteAt Field (declaredAt (flSelector label)))
          { siteLabel = Just (labelOfField (dataConTyCon con) label),
            siteType = headName (scaledThing ty)
          }

pointers :: Type -> HsImplBang -> Int
pointers ty (HsUnpack coercion)
  | Just [only] <- tyConDataCons <$> tyConAppTyCon_maybe (maybe ty coercionRKind coercion) =
      sum (map (pointersIn . scaledThing) (dataConRepArgTys only))
pointers ty _ = pointersIn ty

pointersIn :: Type -> Int
pointersIn = length . filter isGcPtrRep . typePrimRep
