/* Hints that only some compilers take. */
#ifndef HCEN_BASE_COMPILER_H
#define HCEN_BASE_COMPILER_H

#if defined(__GNUC__)
#define HCEN_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HCEN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HCEN_PREFETCH(address) __builtin_prefetch(address)
#define HCEN_NOINLINE __attribute__((noinline))
#define HCEN_ALWAYS_INLINE inline __attribute__((always_inline))
#define HCEN_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define HCEN_LIKELY(condition) (condition)
#define HCEN_UNLIKELY(condition) (condition)
#define HCEN_PREFETCH(address) ((void)(address))
#define HCEN_NOINLINE
#define HCEN_ALWAYS_INLINE inline
#define HCEN_PRINTF(text, first)
#endif

#define HCEN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
