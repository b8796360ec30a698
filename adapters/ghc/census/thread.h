/* The adapter's own threads, which leave every signal to the program. */
#ifndef HCEN_GHC_THREAD_H
#define HCEN_GHC_THREAD_H

#include <pthread.h>
#include <signal.h>

/* Returns 0 or an error number. */
static inline int hcen_ghc_start_thread(pthread_t *thread, void *(*run)(void *),
                                        void *argument) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int failure = pthread_create(thread, NULL, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return failure;
}

#endif
