// Marks a function whose loops gain from wide vectors: it is compiled once per x86 level, and
// the loader picks the best.
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define SS_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define SS_VECTORIZED
#endif

// For the helpers of such a function, which must be compiled into each of its versions.
#define SS_INLINE static inline __attribute__((always_inline))
