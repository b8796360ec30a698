-- | The C that each module gains: its table of sites, which it hands to the
-- adapter if there is one. The structures are those of provenance/sites.h.
module Heapcensus.Plugin.Stub (barIndex, countdownIndex, moduleSymbol, probeIndex, stubFor) where

import Control.Exception (IOException, handle)
import Control.Monad (mfilter)
import qualified Data.ByteString as Bytes
import Data.Char (chr, isAlphaNum, isAscii)
import Data.List (group, intercalate, maximumBy, sort)
import Data.Ord (comparing)
import Data.Word (Word64)
import Foreign.C (CSize (..), CString)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Sites
import System.Directory (getCurrentDirectory)
import Text.Printf (printf)

foreign import ccall unsafe "hcen_hash" xxh64 :: CString -> CSize -> Word64 -> IO Word64

-- | Which words of a module's table the probes read.
probeIndex, barIndex :: Int
probeIndex = 0
barIndex = 1

countdownIndex :: Int -> Int
countdownIndex site = 11 + site

moduleSymbol :: Module -> String
moduleSymbol home =
  "hcen_module_" ++ concatMap encode (unitOf home ++ ":" ++ nameOf home)
  where
    encode c = if isAscii c && isAlphaNum c then [c] else printf "_%x_" (fromEnum c)

unitOf, nameOf :: Module -> String
unitOf = unitString . moduleUnit
nameOf = moduleNameString . moduleName

-- | Empty if the file cannot be read.
hashOfFile :: FilePath -> IO String
hashOfFile file = handle unreadable $ do
  contents <- Bytes.readFile file
  Bytes.useAsCStringLen contents $ \(start, size) ->
    printf "%016x" <$> xxh64 start (fromIntegral size) 0
  where
    unreadable :: IOException -> IO String
    unreadable _ = pure ""

stubFor :: ModGuts -> [Site] -> IO String
stubFor guts sites = do
  hash <- hashOfFile file
  directory <- getCurrentDirectory
  let facts = map literal [unitOf home, nameOf home, file, directory, hash]
  pure . unlines $
    [ "",
      "extern struct hcen_module " ++ symbol ++ ";",
      "static struct hcen_site {",
      "  unsigned kind, line, column, end_line, end_column, name_line;",
      "  const char *name, *name_module, *type, *function;",
      "  void *module, *state;",
      "  unsigned long long identity;",
      "} hcen_sites[] = {"
    ]
      ++ map row (sites ++ [siteAt Definition Nothing])
      ++ [ "};",
           "struct hcen_module {",
           "  void *probe, *bar, *next[2];",
           "  const char *unit, *name, *file, *directory, *source_hash;",
           "  struct hcen_site *sites;",
           "  unsigned site_count;",
           "  long countdowns[" ++ show (length sites + 1) ++ "];",
           "} " ++ symbol ++ " = "
             ++ braces (["0", "0", "{0, 0}"] ++ facts ++ ["hcen_sites", show (length sites), "{0}"]) ++ ";"
         ]
      ++ concatMap
        hook [("constructor", "hcen_ghc_add_module_1"), ("destructor", "hcen_ghc_remove_module_1")]
  where
    -- What was compiled may have been generated from what the user wrote.
    files = [unpackFS (srcSpanFile place) | Just place <- map siteSpan sites]
    file = concat (take 1 (maximumBy (comparing length) ([] : group (sort files))))
    home = mg_module guts
    symbol = moduleSymbol home
    hook (moment, call) =
      [ "void " ++ call ++ "(struct hcen_module *) __attribute__((weak));",
        "static void __attribute__((" ++ moment ++ ")) hcen_" ++ moment ++ "(void) {",
        "  if (" ++ call ++ ") " ++ call ++ "(&" ++ symbol ++ ");",
        "}"
      ]
    braces parts = "{" ++ intercalate ", " parts ++ "}"
    row site =
      braces (map show (numbers site) ++ map literal (texts site) ++ ['&' : symbol, "0", "0"]) ++ ","
    -- A line of another file, as of one that CPP included, is left out.
    ownSpan = mfilter ((== file) . unpackFS . srcSpanFile) . siteSpan
    numbers site =
      [fromEnum (siteKind site)]
        ++ [maybe 0 part (ownSpan site)
             | part <- [srcSpanStartLine, srcSpanStartCol, srcSpanEndLine, srcSpanEndCol]]
        ++ [maybe 0 labelLine (siteLabel site)]
    texts site =
      [maybe "" part (siteLabel site) | part <- [labelName, labelModule]]
        ++ [siteType site, siteFunction site]

-- | A C string in UTF-8.
literal :: String -> String
literal string = "\"" ++ concatMap escape (Bytes.unpack (bytesFS (mkFastString string))) ++ "\""
  where
    escape byte
      | plain <- chr (fromIntegral byte), isAscii plain, isAlphaNum plain || plain `elem` "./_-: " = [plain]
      | otherwise = printf "\\%03o" byte
