#include "adapters/lua/recording/waiting.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>

#if defined(__x86_64__) || defined(__aarch64__)

/* The waits that the kernel starts again after a handler. Others give EINTR. */
static bool is_restarted_wait(long number) {
  return number == SYS_read || number == SYS_readv || number == SYS_wait4 ||
         number == SYS_waitid || number == SYS_accept ||
         number == SYS_accept4 || number == SYS_recvfrom ||
         number == SYS_recvmsg;
}

bool hcen_lua_was_waiting(const void *machine) {
  const mcontext_t *registers = &((const ucontext_t *)machine)->uc_mcontext;
#ifdef __x86_64__
  static const char system_call[] = {'\x0f', '\x05'};
  const char *next = (const char *)registers->gregs[REG_RIP];
  long number = registers->gregs[REG_RAX], result = number;
#else
  static const char system_call[] = {'\x01', '\x00', '\x00', '\xd4'};
  const char *next = (const char *)registers->pc;
  long number = (long)registers->regs[8], result = (long)registers->regs[0];
#endif
  /* The instruction before may lie on a page that is not there. */
  bool can_look_back = (uintptr_t)next % 4096 >= sizeof system_call;
  if (result == -EINTR && can_look_back &&
      memcmp(next - sizeof system_call, system_call, sizeof system_call) == 0)
    return true;
  return is_restarted_wait(number) && next[0] == system_call[0] &&
         memcmp(next, system_call, sizeof system_call) == 0;
}

#else

bool hcen_lua_was_waiting(const void *machine) {
  (void)machine;
  return false;
}

#endif
