#include "adapters/ghc/sampling/stretches.h"

#include <errno.h>

#include "adapters/ghc/sampling/allocations.h"
#include "adapters/ghc/sampling/runner.h"
#include "adapters/ghc/sampling/samples.h"
#include "adapters/ghc/sampling/ticks.h"

_Thread_local hcen_ghc_runner hcen_ghc_this_runner;

/* Stands in for Haskell code, and returns where the C stack then is. It leaves
 * through the address in its table of registers. */
void *hcen_ghc_probe_stack(void) __attribute__((visibility("hidden"), weak));
#if defined(__x86_64__)
__asm__(
    ".pushsection .text\n"
    "hcen_ghc_probe_stack:\n"
    "  mov %rsp, %rbx\n"
    "  jmp *(%r13)\n"
    ".popsection\n");
#endif

static void begin_stretch(StgRegTable *registers) {
  hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  hcen_ghc_arm_nursery(registers);
  runner->aside = 0;
  runner->in_foreign_call = false;
  runner->registers = registers;
}

static StgWord end_stretch(StgRegTable *registers, StgWord why) {
  int saved_errno = errno;
  hcen_ghc_this_runner.registers = NULL;
  hcen_ghc_this_runner.aside = HCEN_GHC_IN_CENSUS;
  why = hcen_ghc_disarm_nursery(registers, why);
  hcen_ghc_record_ticks();
  hcen_ghc_this_runner.aside = 0;
  errno = saved_errno;
  return why;
}

/* A foreign call that calls back goes on afterwards. */
StgRegTable *hcen_ghc_run_sampled(StgFunPtr code, StgRegTable *registers,
                                  hcen_ghc_run_fn run) {
  if (!hcen_ghc_is_sampling()) return run(code, registers);
  hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  const StgWord *outer_c_haskell = runner->c_haskell;
  bool in_foreign_call = runner->in_foreign_call;
  runner->in_foreign_call = false;
  uint64_t outer_ticks = in_foreign_call ? runner->foreign_ticks : 0;
  if (outer_ticks) runner->foreign_ticks = 0;

  StgFunPtr way_back = (StgFunPtr)StgReturn;
  runner->c_haskell = (const StgWord *)run((StgFunPtr)hcen_ghc_probe_stack,
                                           (StgRegTable *)&way_back);
  hcen_ghc_tick_this_thread();
  begin_stretch(registers);
  registers = run(code, registers);
  registers->rRet = end_stretch(registers, registers->rRet);

  runner->c_haskell = outer_c_haskell;
  if (outer_ticks) runner->foreign_ticks = outer_ticks;
  runner->in_foreign_call = in_foreign_call;
  return registers;
}

Capability *hcen_ghc_interpret_unsampled(Capability *capability,
                                         Capability *(*run)(Capability *)) {
  hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  const StgWord *outer_c_haskell = runner->c_haskell;
  runner->c_haskell = NULL;
  capability = run(capability);
  runner->c_haskell = outer_c_haskell;
  return capability;
}

void hcen_ghc_begin_foreign_call(StgRegTable *registers) {
  if (!hcen_ghc_this_runner.registers) return;
  end_stretch(registers, 0);
  hcen_ghc_this_runner.in_foreign_call = true;
}

void hcen_ghc_end_foreign_call(StgRegTable *registers) {
  if (!hcen_ghc_this_runner.c_haskell) return;
  hcen_ghc_this_runner.in_foreign_call = false;
  uint64_t ticks = hcen_ghc_take_foreign_ticks();
  if (ticks) {
    int saved_errno = errno;
    hcen_ghc_record_foreign_call(registers->rCurrentTSO, ticks);
    errno = saved_errno;
  }
  begin_stretch(registers);
}

void hcen_ghc_step_aside(unsigned place) {
  hcen_ghc_this_runner.aside = place;
  if (place && hcen_ghc_is_sampling()) hcen_ghc_tick_this_thread();
}
