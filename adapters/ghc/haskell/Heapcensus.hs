{-# LANGUAGE CPP #-}

-- | Steer a heapcensus recording from inside the program.
--
-- Depending on this package is all that recording needs: run the program with
-- @HEAPCENSUS=out=run.census@. Without that variable, and in GHCi or a splice,
-- 'census' and 'marker' do nothing. Elsewhere than on Linux, nothing is recorded.
module Heapcensus
  ( census,
    marker,
    whereFrom,
    WhereFrom (..),
    Provenance (..),
  )
where

import Control.Exception (bracket)
import Foreign (Ptr, StablePtr, allocaArray, freeStablePtr, newStablePtr, peekElemOff)
import Foreign.C (CInt (..), CString)
import qualified GHC.Foreign as Encoded
import GHC.IO.Encoding (TextEncoding)
import GHC.IO.Encoding.Failure (CodingFailureMode (RoundtripFailure, TransliterateCodingFailure))
import GHC.IO.Encoding.UTF8 (mkUTF8)

-- | Collects garbage and records a census now, whatever the budget.
census :: IO ()
census = recordCensus

-- | Names the present moment in the profile, for example for @heapcensus diff@.
marker :: String -> IO ()
marker text = Encoded.withCString toC text recordMarker

-- | What @-finfo-table-map@ knows of the code that made a value. A field that
-- GHC left out is empty.
data Provenance = Provenance
  { provenanceTable :: String,
    provenanceType :: String,
    provenanceLabel :: String,
    provenanceModule :: String,
    provenanceFile :: String,
    -- | Such as @12:3-18@.
    provenanceSpan :: String
  }
  deriving (Eq, Show)

data WhereFrom
  = Found Provenance
  | -- | There is a map, but the value comes from code built without one.
    NoEntry
  | -- | No module was compiled with @-finfo-table-map@ (GHC 9.2 and later).
    NoMap
  deriving (Eq, Show)

-- | Says where a value was allocated, without evaluating it.
whereFrom :: a -> IO WhereFrom
whereFrom value =
  bracket (newStablePtr value) freeStablePtr $ \pointer ->
    allocaArray 6 $ \fields -> do
      answer <- lookUp pointer fields
      case answer of
        0 -> Found <$> peekProvenance fields
        1 -> pure NoEntry
        _ -> pure NoMap

peekProvenance :: Ptr CString -> IO Provenance
peekProvenance fields =
  Provenance <$> field 0 <*> field 1 <*> field 2 <*> field 3 <*> field 4 <*> field 5
  where
    field place = peekElemOff fields place >>= Encoded.peekCString fromC

-- Profiles and the map are in UTF-8 in every locale. Neither encoding throws.
toC, fromC :: TextEncoding
toC = mkUTF8 TransliterateCodingFailure
fromC = mkUTF8 RoundtripFailure

#if defined(WITH_ADAPTER)
foreign import ccall safe "hcen_ghc_census" recordCensus :: IO ()

foreign import ccall unsafe "hcen_ghc_marker" recordMarker :: CString -> IO ()

foreign import ccall unsafe "hcen_ghc_where_from"
  lookUp :: StablePtr a -> Ptr CString -> IO CInt
#else
recordCensus :: IO ()
recordCensus = pure ()

recordMarker :: CString -> IO ()
recordMarker _ = pure ()

lookUp :: StablePtr a -> Ptr CString -> IO CInt
lookUp _ _ = pure 2
#endif
