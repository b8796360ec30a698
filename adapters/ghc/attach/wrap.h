/* Standing in for a function of the runtime, by the linker's --wrap. linking.h
 * lists them. attach.c must use something from each file that has one, so that
 * a linker that takes the adapter from an archive gets them all. */
#ifndef HCEN_GHC_WRAP_H
#define HCEN_GHC_WRAP_H

/* Weak, as a shared runtime hides some and an older one lacks others. */
#define WRAPPED(result, name, ...)                                       \
  result __real_##name(__VA_ARGS__) __attribute__((weak));               \
  result plain_##name(__VA_ARGS__) __asm__(#name) __attribute__((weak)); \
  result __wrap_##name(__VA_ARGS__);                                     \
  result __wrap_##name(__VA_ARGS__)

/* Cabal links the package's own shared library without --wrap, and there the
 * plain name is the real function. */
#define REAL(name) (__real_##name ? __real_##name : plain_##name)

#endif
