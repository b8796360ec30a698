-- | A Core plugin that tells the adapter what only the compiler knows: the
-- names of fields and variables, and the lines that make and write cells.
--
-- It runs before the simplifier, while calls still stand where the user wrote
-- them. It adds a table of sites, and unsafe C calls that are skipped until the
-- adapter asks for them. A module links and runs without the adapter too.
module Heapcensus.Plugin (plugin) where

import Control.Exception (SomeAsyncException (..), evaluate, fromException, tryJust)
import GHC.Core.Seq (seqBinds)
import Heapcensus.Plugin.Compat
import Heapcensus.Plugin.Declarations
import Heapcensus.Plugin.Notes
import Heapcensus.Plugin.Rewrite
import Heapcensus.Plugin.Sites
import Heapcensus.Plugin.Stub

plugin :: Plugin
plugin =
  defaultPlugin
    { installCoreToDos = \_ passes ->
        pure ([CoreDoPluginPass "heapcensus" pass] ++ passes ++ [lastPass]),
      -- The option names this build of the plugin: a new one rebuilds modules.
      pluginRecompile = flagRecompile
    }

lastPass :: CoreToDo
lastPass = CoreDoPluginPass "heapcensus notes" (bindsOnlyPass (pure . hoistMarks))

pass :: ModGuts -> CoreM ModGuts
pass guts = do
  flags <- getDynFlags
  supply <- getUniqueSupplyM
  forgetPluginPackage
    <$> if makesOnlyObjectCode flags
      then liftIO (either unchanged id <$> tryJust unlessInterrupt (instrument flags supply guts))
      else pure guts
  where
    -- A module that we cannot handle is built as it is.
    unchanged :: () -> ModGuts
    unchanged _ = guts
    unlessInterrupt problem =
      maybe (Just ()) (\(SomeAsyncException _) -> Nothing) (fromException problem)

instrument :: DynFlags -> UniqSupply -> ModGuts -> IO ModGuts
instrument flags supply guts = do
  let target = Target flags (mg_module guts)
      (binds, sites) = runRewrite target supply (rewriteModule (mg_binds guts))
  code <- stubFor guts (sites ++ declarations guts)
  _ <- evaluate (seqBinds binds `seq` length code)
  pure guts {mg_binds = binds, mg_foreign = addStub code (mg_foreign guts)}
