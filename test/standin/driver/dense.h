// What the stand-in's dense solvers share. They check NVIDIA's preconditions, and later compute through OpenBLAS.
#pragma once

#include <cublas_v2.h>
#include <dlfcn.h>

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "standin.h"

namespace standin {

// The host's type for one of CUDA's.
template <class T>
using Host =
    std::conditional_t<std::is_floating_point_v<T>, T, std::complex<std::conditional_t<sizeof(T) == 8, float, double>>>;
template <class T>
using Real = decltype(std::abs(Host<T>()));
template <class T>
constexpr bool isComplex = !std::is_floating_point_v<T>;
template <class T>
constexpr char letter = "sdcz"[2 * isComplex<T> + (sizeof(Real<T>) == 8)];

constexpr int columnMajor = 102;

inline void* openBlasSymbol(const std::string& name) {
  const char* root = std::getenv("STANDIN_NATIVE_DIR");
  const std::string path = "/../build/vendor/openblas/scipy_openblas32/lib/libscipy_openblas.so";
  static void* const library = root ? dlopen((root + path).c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  void* symbol = library ? dlsym(library, ("scipy_" + name).c_str()) : nullptr;
  require(symbol, CUDA_ERROR_NOT_FOUND, "OpenBLAS is not in build/vendor; run `cupola setup`");
  return symbol;
}

// The arguments' types make the signature, so sizes must be `int` and options `char`.
template <class T, class... Args>
int lapack(const char* name, Args... args) {
  reinterpret_cast<void (*)(int)>(openBlasSymbol("LAPACKE_set_nancheck"))(0);
  void* function = openBlasSymbol(std::string("LAPACKE_") + letter<T> + name);
  return reinterpret_cast<int (*)(int, Args...)>(function)(columnMajor, args...);
}

inline char letterOf(cublasOperation_t operation) {
  expect(operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_C, "no such operation");
  return "NTC"[operation];
}

inline char letterOf(cublasFillMode_t fill) {
  expect(fill == CUBLAS_FILL_MODE_LOWER || fill == CUBLAS_FILL_MODE_UPPER, "no such triangle");
  return fill == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U';
}

// The elements that a column-major matrix spans.
inline size_t extentOf(int64_t rows, int64_t cols, int64_t leading) {
  expect(rows >= 0 && cols >= 0, "a size is negative");
  expect(leading >= std::max<int64_t>(1, rows), "a leading dimension is too small");
  return rows && cols ? (cols - 1) * leading + rows : 0;
}

// A checked range of device memory.
template <class T>
struct Range {
  Range(const CUctx_st& context, T* data, size_t count) : data(data), count(count) {
    const auto address = reinterpret_cast<CUdeviceptr>(data);
    expect(address % alignof(T) == 0, "an argument is misaligned");
    expect(!count || owns(context, address, count * sizeof(T)),
           "an argument is not within one allocation of this context");
  }
  // For memory whose contents NVIDIA leaves undefined.
  void spoil() const {
    if (count) std::memset(static_cast<void*>(data), 0xff, count * sizeof(T));
  }

  T* data;
  size_t count;
};

// A host copy of a range, which is written back unless it is const. OpenBLAS's threads, and its habit of reading a
// little past an array, must stay away from guarded memory.
template <class T>
class Mirror {
 public:
  explicit Mirror(Range<T> range) : range_(range), copy_(range.count + 16) {
    std::copy_n(range.data, range.count, copy_.begin());
  }
  ~Mirror() {
    if constexpr (!std::is_const_v<T>) std::copy_n(copy_.begin(), range_.count, range_.data);
  }
  T* data() { return copy_.data(); }

 private:
  Range<T> range_;
  std::vector<std::remove_const_t<T>> copy_;
};

// A call on a cuBLAS or cuSOLVER handle.
struct Call {
  template <class Handle>
  explicit Call(Handle* handle) : context(handle->context), stream(handle->stream) {
    require(context == &current(), CUDA_ERROR_INVALID_HANDLE, "the handle belongs to another context");
  }

  template <class T>
  Range<T> range(T* data, size_t count) const {
    return {*context, data, count};
  }
  template <class T>
  Range<T> matrix(T* data, int64_t rows, int64_t cols, int64_t leading) const {
    return range(data, extentOf(rows, cols, leading));
  }
  void later(std::function<void()> work) const {
    enqueue(stream, [work, context = context] { withMemory(*context, work, [] { return "a dense solver"; }); });
  }

  CUctx_st* context;
  cudaStream_t stream;
};

template <class T>
int factorLu(int m, int n, Range<T> a, int lda, Range<int> pivots) {
  return lapack<T>("getrf", m, n, Mirror(a).data(), lda, Mirror(pivots).data());
}

template <class T>
void solveLu(char operation, int n, int columns, Range<const T> a, int lda, Range<const int> pivots, Range<T> b,
             int ldb) {
  for (int i = 0; i < n; i++)
    require(pivots.data[i] >= 1 && pivots.data[i] <= n, CUDA_ERROR_ILLEGAL_ADDRESS, "pivots count from 1 to n");
  lapack<T>("getrs", operation, n, columns, Mirror(a).data(), lda, Mirror(pivots).data(), Mirror(b).data(), ldb);
}

}  // namespace standin

// Defines entry points for each BLAS type: DEFINE(letter, element, real).
#define FOR_EACH_BLAS_TYPE(DEFINE) \
  DEFINE(S, float, float) DEFINE(D, double, double) DEFINE(C, cuComplex, float) DEFINE(Z, cuDoubleComplex, double)
