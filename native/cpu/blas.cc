#include "cpu/blas.h"

#include <complex>
#include <optional>

#include "common/library.h"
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
bool multiply(const Product& p, const std::string& letter, const volatile int* stop) {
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
