// OpenBLAS is loaded on demand: linked in, it would start a thread per core in every command.
#include "smartscan/learn/neural.h"

#include <cblas.h>
#include <dlfcn.h>

static __typeof__(cblas_sgemm) *sgemm;

static void *load(void *unused G_GNUC_UNUSED) {
    // It reads this as it loads. Our products are too small to be worth splitting.
    g_setenv("OPENBLAS_NUM_THREADS", "1", TRUE);
    void *library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    sgemm = library ? (__typeof__(sgemm))dlsym(library, "cblas_sgemm") : NULL;
    return sgemm ? NULL : g_strdup(dlerror());
}

bool ss_neural_load(GError **error) {
    static GOnce once = G_ONCE_INIT;
    const char *failure = g_once(&once, load, NULL);
    return !failure || ss_fail(error, "cannot load OpenBLAS (%s); install libopenblas0", failure);
}

void ss_multiply(ss_factor a, ss_factor b, size_t rows, size_t inner, size_t columns, float keep,
                 float *out, size_t out_stride) {
    sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
          b.transposed ? CblasTrans : CblasNoTrans, (int)rows, (int)columns, (int)inner, 1, a.cells,
          (int)a.stride, b.cells, (int)b.stride, keep, out, (int)out_stride);
}
