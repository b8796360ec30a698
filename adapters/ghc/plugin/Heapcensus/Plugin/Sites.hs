-- | The table of sites, and the monad that fills it.
module Heapcensus.Plugin.Sites
  ( Kind (..),
    Label (..),
    Rewrite,
    Site (..),
    Target (..),
    addSite,
    getTarget,
    runRewrite,
    siteAt,
  )
where

import Control.Monad (ap, liftM)
import Heapcensus.Plugin.Compat

-- | In the order of hcen_ghc_site_kind in provenance/sites.h, which says what each
-- means.
data Kind
  = Makes
  | NamesCell
  | NamesRecord
  | Fills
  | Writes
  | Puts
  | Takes
  | Stores
  | Inserts
  | Forks
  | Updates
  | Constructor
  | Field
  | Definition
  deriving (Enum, Eq)

data Site = Site
  { siteKind :: Kind,
    siteSpan :: Maybe RealSrcSpan,
    siteLabel :: Maybe Label,
    siteType :: String,
    -- | The top-level definition that the site is in.
    siteFunction :: String
  }

-- | What the user calls a holder, or the function that a thread runs.
data Label = Label
  { labelName :: String,
    -- | The module that declares it, if it is a field or a top-level function.
    labelModule :: String,
    -- | Where it is bound, if it is a local variable.
    labelLine :: Int
  }
  deriving (Eq)

siteAt :: Kind -> Maybe RealSrcSpan -> Site
siteAt kind place = Site kind place Nothing "" ""

data Target = Target {targetFlags :: DynFlags, targetModule :: Module}

data Progress = Progress !UniqSupply !Int [Site]

newtype Rewrite a = Rewrite (Target -> Progress -> (a, Progress))

instance Functor Rewrite where
  fmap = liftM

instance Applicative Rewrite where
  pure value = Rewrite (\_ progress -> (value, progress))
  (<*>) = ap

instance Monad Rewrite where
  Rewrite first >>= next = Rewrite $ \target before -> case first target before of
    (value, after) | Rewrite second <- next value -> second target after

instance MonadUnique Rewrite where
  getUniqueSupplyM = Rewrite $ \_ (Progress supply count sites) ->
    case splitUniqSupply supply of (given, kept) -> (given, Progress kept count sites)

runRewrite :: Target -> UniqSupply -> Rewrite a -> (a, [Site])
runRewrite target supply (Rewrite run) = case run target (Progress supply 0 []) of
  (value, Progress _ _ sites) -> (value, reverse sites)

getTarget :: Rewrite Target
getTarget = Rewrite (,)

-- | Gives the site's place in the table.
addSite :: Site -> Rewrite Int
addSite site = Rewrite $ \_ (Progress supply count sites) ->
  (count, Progress supply (count + 1) (site : sites))
