// cuBLAS's triangular and batched solvers. A batch's addresses are in device memory, and are read when it runs.
#include "cublas_handle.h"
#include "dense.h"

using namespace standin;

namespace {

size_t countOf(int batch) {
  expect(batch >= 0, "the batch size is negative");
  return batch;
}

template <class T>
void getrfBatched(Call call, int n, T* const* a, int lda, int* pivots, int* info, int batch) {
  const size_t extent = extentOf(n, n, lda);
  call.range(a, countOf(batch));
  call.range(pivots, countOf(batch) * n);
  call.range(info, batch);
  call.later([=] {
    for (size_t i = 0; i < size_t(batch); i++)
      info[i] = factorLu(n, n, call.range(a[i], extent), lda, call.range(pivots + i * n, n));
  });
}

template <class T>
void getrsBatched(Call call, char operation, int n, int columns, const T* const* a, int lda, const int* pivots,
                  T* const* b, int ldb, int* hostInfo, int batch) {
  const size_t aExtent = extentOf(n, n, lda), bExtent = extentOf(n, columns, ldb);
  call.range(a, countOf(batch));
  call.range(b, batch);
  call.range(pivots, countOf(batch) * n);
  expect(hostInfo && !owns(*call.context, reinterpret_cast<CUdeviceptr>(hostInfo), 1), "info must be on the host");
  *hostInfo = 0;
  call.later([=] {
    for (size_t i = 0; i < size_t(batch); i++)
      solveLu(operation, n, columns, call.range(a[i], aExtent), lda, call.range(pivots + i * n, n),
              call.range(b[i], bExtent), ldb);
  });
}

template <class T>
struct Triangular {
  Triangular(cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t operation, cublasDiagType_t diagonal,
             int m, int n, const T* alpha, int lda, int ldb)
      : fill(letterOf(fill)),
        operation(letterOf(operation)),
        diagonal(diagonal == CUBLAS_DIAG_UNIT ? 'U' : 'N'),
        m(m),
        n(n),
        lda(lda),
        ldb(ldb),
        aExtent(extentOf(m, m, lda)),
        bExtent(extentOf(m, n, ldb)) {
    expect(side == CUBLAS_SIDE_LEFT && *reinterpret_cast<const Host<T>*>(alpha) == Host<T>(1),
           "the stand-in knows only the left side and a factor of 1");
  }

  void solve(Range<const T> a, Range<T> b) const {
    // cuBLAS does not test for singularity, and divides by the zero.
    if (lapack<T>("trtrs", fill, operation, diagonal, m, n, Mirror(a).data(), lda, Mirror(b).data(), ldb)) b.spoil();
  }

  char fill, operation, diagonal;
  int m, n, lda, ldb;
  size_t aExtent, bExtent;
};

template <class T>
void trsm(Call call, Triangular<T> system, const T* a, T* b) {
  call.later([=, a = call.range(a, system.aExtent), b = call.range(b, system.bExtent)] { system.solve(a, b); });
}

template <class T>
void trsmBatched(Call call, Triangular<T> system, const T* const* a, T* const* b, int batch) {
  call.range(a, countOf(batch));
  call.range(b, batch);
  call.later([=] {
    for (int i = 0; i < batch; i++) system.solve(call.range(a[i], system.aExtent), call.range(b[i], system.bExtent));
  });
}

}  // namespace

#define FORWARD(name, ...) return cublasEntry(__func__, [&] { name(Call(handle), __VA_ARGS__); })

#define DEFINE(X, T, R)                                                                                               \
  cublasStatus_t cublas##X##getrfBatched(cublasHandle_t handle, int n, T* const a[], int lda, int* pivots, int* info, \
                                         int batch) {                                                                 \
    FORWARD(getrfBatched, n, a, lda, pivots, info, batch);                                                            \
  }                                                                                                                   \
  cublasStatus_t cublas##X##getrsBatched(cublasHandle_t handle, cublasOperation_t operation, int n, int columns,      \
                                         const T* const a[], int lda, const int* pivots, T* const b[], int ldb,       \
                                         int* info, int batch) {                                                      \
    FORWARD(getrsBatched, letterOf(operation), n, columns, a, lda, pivots, b, ldb, info, batch);                      \
  }                                                                                                                   \
  cublasStatus_t cublas##X##trsm_v2(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,              \
                                    cublasOperation_t operation, cublasDiagType_t diagonal, int m, int n,             \
                                    const T* alpha, const T* a, int lda, T* b, int ldb) {                             \
    FORWARD(trsm<T>, {side, fill, operation, diagonal, m, n, alpha, lda, ldb}, a, b);                                 \
  }                                                                                                                   \
  cublasStatus_t cublas##X##trsmBatched(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,          \
                                        cublasOperation_t operation, cublasDiagType_t diagonal, int m, int n,         \
                                        const T* alpha, const T* const a[], int lda, T* const b[], int ldb,           \
                                        int batch) {                                                                  \
    FORWARD(trsmBatched<T>, {side, fill, operation, diagonal, m, n, alpha, lda, ldb}, a, b, batch);                   \
  }

FOR_EACH_BLAS_TYPE(DEFINE)
