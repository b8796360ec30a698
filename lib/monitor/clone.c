#include "lib/monitor/clone.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/compiler.h"

/* Linux 5.9 gave close_range one number everywhere; libc may not know it. */
enum { CLOSE_RANGE_CALL = 436, CLOSE_RANGE_UNSHARING = 2 };

/* Any lower, and on a busy machine the host would copy its whole heap first. */
enum { CLONE_NICENESS = 10 };

static const size_t MAILBOX_SIZE = sizeof(hcen_mailbox) + HCEN_MAILBOX_BYTES;

/* ---- In the clone ---- */

/* Not _exit, which a sanitizer or the host may have replaced. */
static void end_clone(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

/* A fault must run no handler of the host's, and leave no core. */
static void end_quietly_on_faults(void) {
  static const int faults[] = {SIGSEGV, SIGBUS,  SIGILL,
                               SIGFPE,  SIGABRT, SIGTRAP};
  struct sigaction action = {.sa_handler = end_clone};
  sigset_t unblocked;
  sigemptyset(&unblocked);
  for (size_t i = 0; i < HCEN_COUNT_OF(faults); i++) {
    sigaction(faults[i], &action, NULL);
    sigaddset(&unblocked, faults[i]);
  }
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  pthread_sigmask(SIG_UNBLOCK, &unblocked, NULL);
}

/* The first choice of the out-of-memory killer, and the last of the CPU's. */
static void step_aside(void) {
  prctl(PR_SET_NAME, "heapcensus");
  int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  if (score >= 0) {
    syscall(SYS_write, score, "1000", sizeof "1000" - 1);
    close(score);
  }
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + CLONE_NICENESS);
  /* It may have been started on the host's core, and wakes on a free one. */
  nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static pid_t clones_host;

static void end_if_orphaned(int number) {
  if (getppid() != clones_host) end_clone(number);
}

/* The kernel also sends this signal when only the thread that cloned has ended,
 * so it cannot be SIGKILL. */
static bool die_with_host(pid_t host) {
  clones_host = host;
  struct sigaction action = {.sa_handler = end_if_orphaned,
                             .sa_flags = SA_RESTART};
  sigset_t unblocked;
  sigemptyset(&unblocked);
  sigaddset(&unblocked, SIGHUP);
  return sigaction(SIGHUP, &action, NULL) == 0 &&
         pthread_sigmask(SIG_UNBLOCK, &unblocked, NULL) == 0 &&
         prctl(PR_SET_PDEATHSIG, SIGHUP) == 0 && getppid() == host;
}

static bool leave_host(pid_t host) {
  if (syscall(CLOSE_RANGE_CALL, 0U, ~0U, CLOSE_RANGE_UNSHARING) != 0 ||
      !die_with_host(host)) {
    return false;
  }
  end_quietly_on_faults();
  step_aside();
  return true;
}

/* ---- In the host ---- */

/* The raw call runs no fork handler. With no exit signal, the host gets no
 * SIGCHLD and its `wait` passes over the clone. While the two share one table
 * of descriptors, the clone keeps none of them open. */
static pid_t clone_unseen(void) {
#if defined(__s390__)
  return (pid_t)syscall(SYS_clone, 0L, (long)CLONE_FILES, 0L, 0L, 0L);
#else
  return (pid_t)syscall(SYS_clone, (long)CLONE_FILES, 0L, 0L, 0L, 0L);
#endif
}

int hcen_clone_start(hcen_clone *clone,
                     hcen_clone_outcome (*work)(void *context,
                                                hcen_mailbox *mailbox),
                     void *context) {
  hcen_mailbox *mailbox =
      mmap(NULL, MAILBOX_SIZE, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mailbox == MAP_FAILED) return errno;
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  pid_t host = getpid();
  pid_t process = clone_unseen();
  if (process == 0) {
    mailbox->outcome =
        leave_host(host) ? work(context, mailbox) : HCEN_CLONE_REFUSED;
    end_clone(0);
  }
  int code = errno;
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  if (process < 0) {
    munmap(mailbox, MAILBOX_SIZE);
    return code;
  }
  madvise(mailbox, MAILBOX_SIZE, MADV_DONTFORK);
  *clone = (hcen_clone){.process = process, .mailbox = mailbox};
  return 0;
}

static uint64_t microseconds_in(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_usec;
}

static bool wait_for_clone(hcen_clone *clone, int flags) {
  while (clone->process) {
    struct rusage usage = {0};
    pid_t ended = wait4(clone->process, NULL, flags | (int)__WCLONE, &usage);
    if (ended == 0) return false;
    if (ended < 0 && errno == EINTR) continue;
    clone->cpu_ns = 1000 * (microseconds_in(usage.ru_utime) +
                            microseconds_in(usage.ru_stime));
    clone->process = 0;
  }
  return true;
}

bool hcen_clone_reap(hcen_clone *clone) {
  return wait_for_clone(clone, WNOHANG);
}

void hcen_clone_kill(const hcen_clone *clone) {
  /* Only while it is our child, as its id may otherwise have been reused. */
  siginfo_t state;
  if (clone->process &&
      waitid(P_PID, (id_t)clone->process, &state,
             WEXITED | WNOHANG | WNOWAIT | (int)__WCLONE) == 0) {
    kill(clone->process, SIGKILL);
  }
}

void hcen_clone_wait(hcen_clone *clone) { wait_for_clone(clone, 0); }

void hcen_clone_free(hcen_clone *clone) {
  munmap(clone->mailbox, MAILBOX_SIZE);
  clone->mailbox = NULL;
}
