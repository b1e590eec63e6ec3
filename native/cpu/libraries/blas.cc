#include "cpu/libraries/blas.h"

#include <complex>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "common/library.h"
#include "cpu/engine/threads.h"
#include "cpu/engine/tiles.h"
#include "cpu/libraries/small_matrices.h"

namespace cpu {
namespace {

std::optional<Library> library;

template <class Function>
Function* symbol(const std::string& name) {
  return reinterpret_cast<Function*>(blasSymbol(name));
}

constexpr int rowMajor = 101, plain = 111, transposed = 112;

struct Matrices {
  explicit Matrices(Reader& read)
      : data(read.pointer()), transpose(read() ? transposed : plain), leading(int(read())), batchStride(read()) {}
  char* at(Index i) const { return data + i * batchStride; }

  // Matrix i, from this row and column on.
  template <class T>
  small::Strided<T> strided(Index i, Index row = 0, Index col = 0) const {
    const Index rowStride = transpose == plain ? leading : 1, colStride = transpose == plain ? 1 : leading;
    return {reinterpret_cast<const T*>(at(i)) + row * rowStride + col * colStride, rowStride, colStride};
  }

  char* data;
  int transpose, leading;
  Index batchStride;
};

struct Product {
  explicit Product(Reader& read)
      : batch(read()), m(int(read())), n(int(read())), k(int(read())), a(read), b(read), c(read) {}
  Index batch;
  int m, n, k;
  Matrices a, b, c;
};

// CBLAS takes real factors by value and complex ones by address.
template <class T>
T factor(const T& value) {
  return value;
}
template <class T>
const void* factor(const std::complex<T>& value) {
  return &value;
}

template <class T>
bool multiplySmall(const Product& p, const volatile int* stop) {
  bool finished = false;
  small::withSide(p.n, [&](auto n) {
    constexpr Index blockRows = 4096;
    const Index blocks = ceilDiv(p.m, blockRows);
    finished = parallelFor(p.batch * blocks, blockRows / p.m, stop, [&](Index job) {
      const Index i = blocks == 1 ? job : job / blocks, first = (job - i * blocks) * blockRows;
      small::multiply<n>(std::min(blockRows, p.m - first), p.k, p.a.strided<T>(i, first), p.b.strided<T>(i),
                         reinterpret_cast<T*>(p.c.at(i)) + first * n);
    });
  });
  return finished;
}

// The multiply-adds up to which OpenBLAS works on the calling thread.
constexpr Index oneThreadsWork = 262144;

template <class T>
bool multiply(const Product& p, const std::string& letter, const volatile int* stop) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::max(p.n, p.k) <= small::maxSide && (p.m <= small::maxSide || p.n * p.k <= 16))
      return multiplySmall<T>(p, stop);
  }
  const T one = 1, zero = 0;
  using Factor = decltype(factor(one));
  static auto* const gemm =
      symbol<void(int, int, int, int, int, int, Factor, const void*, int, const void*, int, Factor, void*, int)>(
          "cblas_" + letter + "gemm");
  static auto* const gemv =
      symbol<void(int, int, int, int, Factor, const void*, int, const void*, int, Factor, void*, int)>("cblas_" +
                                                                                                       letter + "gemv");
  const auto product = [&](Index i) {
    const bool aPlain = p.a.transpose == plain, bPlain = p.b.transpose == plain;
    if (p.n == 1) {
      gemv(rowMajor, p.a.transpose, aPlain ? p.m : p.k, aPlain ? p.k : p.m, factor(one), p.a.at(i), p.a.leading,
           p.b.at(i), bPlain ? p.b.leading : 1, factor(zero), p.c.at(i), p.c.leading);
    } else if (p.m == 1) {
      gemv(rowMajor, bPlain ? transposed : plain, bPlain ? p.k : p.n, bPlain ? p.n : p.k, factor(one), p.b.at(i),
           p.b.leading, p.a.at(i), aPlain ? 1 : p.a.leading, factor(zero), p.c.at(i), 1);
    } else {
      gemm(rowMajor, p.a.transpose, p.b.transpose, p.m, p.n, p.k, factor(one), p.a.at(i), p.a.leading, p.b.at(i),
           p.b.leading, factor(zero), p.c.at(i), p.c.leading);
    }
  };
  // A product with one long side is bound by memory. Blocks along that side stay in the cache, and spread well.
  const auto block = [&](Index row, Index rows, Index first, Index depth, const T& keep, T* to) {
    gemm(rowMajor, p.a.transpose, p.b.transpose, int(rows), p.n, int(depth), factor(one),
         p.a.strided<T>(0, row, first).data, p.a.leading, p.b.strided<T>(0, first).data, p.b.leading, factor(keep), to,
         p.n);
  };
  T* const out = reinterpret_cast<T*>(p.c.data);
  const bool mayCut = p.batch == 1 && p.m > 1 && p.n > 1 && std::is_floating_point_v<T>;
  if (const Index rows = oneThreadsWork / (Index(p.n) * p.k); mayCut && rows >= 64 && p.m > rows) {
    return parallelFor(ceilDiv(p.m, rows), 1, stop, [&](Index i) {
      block(i * rows, std::min(rows, p.m - i * rows), 0, p.k, zero, out + i * rows * p.n);
    });
  }
  if (const Index size = Index(p.m) * p.n, depth = oneThreadsWork / size; mayCut && depth >= 64 && p.k > depth) {
    // The number of partial sums depends on the sizes alone, which keeps the rounding the same at any thread count.
    const Index blocks = ceilDiv(p.k, depth), parts = std::min<Index>(blocks, 32);
    std::vector<T> partial(parts * size);
    const bool finished = parallelFor(parts, 1, stop, [&](Index part) {
      for (Index i = blocks * part / parts; i < blocks * (part + 1) / parts; i++)
        block(0, p.m, i * depth, std::min(depth, p.k - i * depth), one, &partial[part * size]);
    });
    for (Index i = 0; i < (parts - 1) * size; i++) partial[i + size] += partial[i];
    std::copy_n(&partial[(parts - 1) * size], size, out);
    return finished;
  }
  // OpenBLAS spreads a large product over its own threads; a stack of small ones is spread here.
  const double work = double(p.m) * p.n * p.k;
  const Index perTask = work > 32768 ? p.batch : Index(262144 / (work + 512));
  return parallel(ceilDiv(p.batch, perTask), stop, [&](Tasks& tasks) {
    for (Index task; tasks.take(task);) {
      for (Index i = task * perTask; i < std::min(p.batch, (task + 1) * perTask); i++) product(i);
    }
  });
}

}  // namespace

void* blasSymbol(const std::string& name) {
  return library.value().get<void>(library.value().has("scipy_" + name) ? "scipy_" + name : name);
}

void openBlas(const std::string& path) {
  // A Node worker must not resize OpenBLAS's pool while another thread computes on it.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (library) return;
  // OpenBLAS's idle threads would spin for a tenth of a second, on the cores that Cupola's own then need.
  constexpr const char* timeout = "OPENBLAS_THREAD_TIMEOUT";
  const bool isOurs = !std::getenv(timeout) && setenv(timeout, "19", 0) == 0;
  const auto restore = [=](void*) {
    if (isOurs) unsetenv(timeout);
  };
  const std::unique_ptr<void, decltype(restore)> guard(&library, restore);
  library.emplace(path);
  symbol<void(int)>("openblas_set_num_threads")(threadCount());
}

std::string blasDescription() { return symbol<char*()>("openblas_get_config")(); }

bool runMatmul(Reader& read, const volatile int* stop) {
  const bool isComplex = read(), isDouble = read();
  const Product product(read);
  if (!isComplex) return isDouble ? multiply<double>(product, "d", stop) : multiply<float>(product, "s", stop);
  return isDouble ? multiply<std::complex<double>>(product, "z", stop)
                  : multiply<std::complex<float>>(product, "c", stop);
}

}  // namespace cpu
