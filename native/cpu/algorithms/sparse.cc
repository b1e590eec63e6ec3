// Sparse times dense. Users can write to the index arrays, so each index is checked as it is read.
#include <algorithm>
#include <complex>

#include "common/sparse_product.h"
#include "cpu/algorithms/product.h"
#include "cpu/bindings.h"
#include "cpu/engine/threads.h"

namespace {

using cpu::Index;
using cpu::product;
using cpu::Tasks;
using sparse::Product;

constexpr Index workPerTask = 32768;
constexpr Index maxPartialSums = 8;

// The order is that of `Outcome` in backend/cpu/sparse.ts.
enum Outcome { finished, interrupted, malformed };

template <class T>
class Multiplier {
 public:
  explicit Multiplier(const Product& p)
      : p_(p), values_(static_cast<const T*>(p.values)), dense_(static_cast<const T*>(p.dense)) {}

  Outcome run() {
    T* out = static_cast<T*>(p_.out);
    const bool ran = p_.transposed ? scatter(out) : gather(out);
    return !ran ? interrupted : isMalformed_ ? malformed : finished;
  }

 private:
  Index taskCount() const { return std::clamp<Index>((p_.count + p_.rows) * p_.width / workPerTask, 1, p_.rows); }

  // Where a share of the rows starts, such that all shares hold about as many entries and rows together.
  Index firstRow(Index share, Index shares) const {
    const Index work = (p_.count + p_.rows) * share / shares;
    Index low = 0, high = p_.rows;
    while (low < high) {
      const Index middle = (low + high) / 2;
      if (p_.indptr[middle] + middle < work) low = middle + 1;
      else high = middle;
    }
    return share == shares ? p_.rows : low;
  }

  template <class Visit>
  void forEachEntry(Index row, Visit visit) {
    const Index begin = p_.indptr[row], end = p_.indptr[row + 1];
    if (begin < 0 || begin > end || end > p_.count) return void(isMalformed_ = true);
    const int32_t* indices = p_.indices;
    const T* values = values_;
    const uint32_t cols = uint32_t(p_.cols);
    for (Index at = begin; at < end; at++) {
      const uint32_t col = uint32_t(indices[at]);
      if (col >= cols) return void(isMalformed_ = true);
      visit(Index(col), values[at]);
    }
  }

  static void addScaled(T* __restrict to, T factor, const T* __restrict from, Index width) {
    for (Index i = 0; i < width; i++) to[i] += product(factor, from[i]);
  }

  // The inner loop of the solvers. It stands apart, and `p` is a copy, so that its fields stay in registers.
  [[gnu::noinline]] static bool timesVector(const Product p, Index first, Index last, T* out) {
    const T *values = static_cast<const T*>(p.values), *x = static_cast<const T*>(p.dense);
    Index at = p.indptr[first];
    if (at < 0) return false;
    for (Index row = first; row < last; row++) {
      const Index end = p.indptr[row + 1];
      if (end < at || end > p.count) return false;
      T sum = 0;
      for (; at + 1 < end; at += 2) {
        const uint32_t col = uint32_t(p.indices[at]), next = uint32_t(p.indices[at + 1]);
        if (std::max(col, next) >= uint32_t(p.cols)) return false;
        sum = sum + product(values[at], x[col]) + product(values[at + 1], x[next]);
      }
      if (at < end) {
        const uint32_t col = uint32_t(p.indices[at]);
        if (col >= uint32_t(p.cols)) return false;
        sum += product(values[at++], x[col]);
      }
      out[row] = sum;
    }
    return true;
  }

  // Each row of the result belongs to one task.
  bool gather(T* out) {
    const Index shares = taskCount(), width = p_.width;
    const T* dense = dense_;
    return cpu::parallel(shares, interruptFlag(), [&](Tasks& tasks) {
      for (Index share; tasks.take(share);) {
        const Index first = firstRow(share, shares), end = firstRow(share + 1, shares);
        if (width == 1 && !timesVector(p_, first, end, out)) isMalformed_ = true;
        for (Index row = first; width != 1 && row < end; row++) {
          T* to = out + row * width;
          std::fill_n(to, width, T(0));
          forEachEntry(row, [&](Index col, T value) { addScaled(to, value, dense + col * width, width); });
        }
      }
    });
  }

  // Any stored row may add to any row of the result, so each task sums into a result of its own. Their number
  // depends on the matrix alone, which keeps the rounding the same at any thread count.
  bool scatter(T* out) {
    const Index width = p_.width, size = p_.cols * width;
    const Index shares = std::clamp<Index>(std::min(taskCount(), p_.count / (4 * p_.cols * width)), 1, maxPartialSums);
    std::vector<T> partial((shares - 1) * size);
    std::fill_n(out, size, T(0));
    const bool ran = cpu::parallel(shares, interruptFlag(), [&](Tasks& tasks) {
      for (Index share; tasks.take(share);) {
        T* to = share == 0 ? out : partial.data() + (share - 1) * size;
        for (Index row = firstRow(share, shares), end = firstRow(share + 1, shares); row < end; row++) {
          const T* from = dense_ + row * width;
          if (width == 1) forEachEntry(row, [&, x = *from](Index col, T value) { to[col] += product(value, x); });
          else forEachEntry(row, [&](Index col, T value) { addScaled(to + col * width, value, from, width); });
        }
      }
    });
    for (Index share = 1; share < shares; share++) {
      for (Index i = 0; i < size; i++) out[i] += partial[(share - 1) * size + i];
    }
    return ran;
  }

  const Product& p_;
  const T *values_, *dense_;
  std::atomic<bool> isMalformed_{false};
};

Outcome multiply(const Product& p) {
  if (!p.isComplex) return p.isDouble ? Multiplier<double>(p).run() : Multiplier<float>(p).run();
  return p.isDouble ? Multiplier<std::complex<double>>(p).run() : Multiplier<std::complex<float>>(p).run();
}

}  // namespace

void defineSparse(Napi::Object exports) {
  binding::define(exports, "sparseMatmul",
                  [](Napi::Env, const std::vector<int64_t>& fields) { return int(multiply(Product(fields))); });
}
