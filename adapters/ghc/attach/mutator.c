#include "adapters/ghc/attach/mutator.h"

#include <sched.h>

#include "adapters/ghc/attach/gate.h"
#include "adapters/ghc/attach/trigger.h"
#include "adapters/ghc/attach/wrap.h"
#include "adapters/ghc/runtime.h"
#include "adapters/ghc/sampling/labels.h"
#include "adapters/ghc/sampling/offsets.h"
#include "adapters/ghc/sampling/stretches.h"

static bool watching, threaded;

void hcen_ghc_watch_mutator(void) {
  watching = true;
  threaded = rtsSupportsBoundThreads();
}

/* If the thread is not to run now, this tells the scheduler why it "stopped".
 * The scheduler keeps it at the front of the queue. */
static bool enter(StgRegTable *registers) {
  if (threaded && !hcen_ghc_pass_gate()) {
    sched_yield();
    registers->rRet = ThreadYielding;
    return false;
  }
  if (!threaded && hcen_ghc_make_collection_due()) {
    registers->rHpAlloc = 0;
    registers->rRet = HeapOverflow;
    return false;
  }
  return true;
}

static void leave(void) {
  if (threaded) hcen_ghc_leave_gate();
}

/* A foreign call may bring the thread back on another capability. */
WRAPPED(StgRegTable *, StgRun, StgFunPtr code, StgRegTable *registers) {
  if (!watching) return REAL(StgRun)(code, registers);
  if (!enter(registers)) return registers;
  registers = hcen_ghc_run_sampled(code, registers, REAL(StgRun));
  if (registers->rRet == ThreadFinished) {
    hcen_ghc_drop_label(registers->rCurrentTSO);
  }
  leave();
  return registers;
}

WRAPPED(Capability *, interpretBCO, Capability *capability) {
  if (!watching) return REAL(interpretBCO)(capability);
  if (!enter(hcen_ghc_registers(capability))) return capability;
  capability = hcen_ghc_interpret_unsampled(capability, REAL(interpretBCO));
  leave();
  return capability;
}

/* These two surround a safe foreign call. */
WRAPPED(void *, suspendThread, StgRegTable *registers, bool interruptible) {
  if (watching) {
    hcen_ghc_begin_foreign_call(registers);
    leave();
  }
  return REAL(suspendThread)(registers, interruptible);
}

WRAPPED(StgRegTable *, resumeThread, void *token) {
  if (!watching) return REAL(resumeThread)(token);
  if (threaded) hcen_ghc_wait_at_gate();
  StgRegTable *registers = REAL(resumeThread)(token);
  hcen_ghc_end_foreign_call(registers);
  return registers;
}

/* Where another capability's thread helps with a parallel collection. */
WRAPPED(void, gcWorkerThread, Capability *capability) {
  hcen_ghc_step_aside(HCEN_GHC_IN_COLLECTOR);
  REAL(gcWorkerThread)(capability);
  hcen_ghc_step_aside(0);
}
