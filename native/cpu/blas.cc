#include "cpu/blas.h"

#include <complex>
#include <cstdlib>
#include <memory>
#include <optional>

#include "common/library.h"
#include "cpu/small_matrices.h"
#include "cpu/threads.h"
#include "cpu/tiles.h"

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

  template <class T>
  small::Strided<T> strided(Index i) const {
    return {reinterpret_cast<const T*>(at(i)), transpose == plain ? leading : 1, transpose == plain ? 1 : leading};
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
    finished = parallelFor(p.batch, 1024, stop, [&](Index i) {
      small::multiply<n>(p.m, p.k, p.a.strided<T>(i), p.b.strided<T>(i), reinterpret_cast<T*>(p.c.at(i)));
    });
  });
  return finished;
}

// The multiply-adds up to which OpenBLAS works on the calling thread.
constexpr Index oneThreadsWork = 262144;

template <class T>
bool multiply(const Product& p, const std::string& letter, const volatile int* stop) {
  if constexpr (std::is_floating_point_v<T>) {
    if (p.batch > 1 && std::max({p.m, p.n, p.k}) <= small::maxSide) return multiplySmall<T>(p, stop);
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
  // A tall, thin product is bound by memory. Blocks of its rows need no packing, and spread well.
  const Index blockRows = oneThreadsWork / (Index(p.n) * p.k);
  if (p.batch == 1 && p.n > 1 && blockRows >= 64 && p.m > blockRows && std::is_floating_point_v<T>) {
    return parallelFor(ceilDiv(p.m, blockRows), 1, stop, [&](Index block) {
      const Index first = block * blockRows;
      gemm(rowMajor, p.a.transpose, p.b.transpose, int(std::min(blockRows, p.m - first)), p.n, p.k, factor(one),
           p.a.data + first * p.a.strided<T>(0).rowStride * sizeof(T), p.a.leading, p.b.data, p.b.leading, factor(zero),
           p.c.data + first * p.c.leading * sizeof(T), p.c.leading);
    });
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
  // OpenBLAS's idle threads would spin for a tenth of a second, on the cores that Cupola's own then need.
  constexpr const char* timeout = "OPENBLAS_THREAD_TIMEOUT";
  const bool isOurs = !library && !std::getenv(timeout) && setenv(timeout, "19", 0) == 0;
  const auto restore = [=](void*) {
    if (isOurs) unsetenv(timeout);
  };
  const std::unique_ptr<void, decltype(restore)> guard(&library, restore);
  if (!library) library.emplace(path);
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
