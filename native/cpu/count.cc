// Counts values into bins, and lists the true elements of a mask.
#include <mutex>
#include <vector>

#include "cpu/bindings.h"
#include "cpu/threads.h"
#include "cpu/tiles.h"

namespace cpu {
namespace {

constexpr Index taskLength = 1 << 15;

// `binOf` gives `bins` for a value that belongs in none.
template <class BinOf>
bool tally(Index n, Index* out, Index bins, BinOf binOf) {
  std::fill_n(out, bins, 0);
  // Threads count into tables of their own, which pays only while those are small beside the input.
  if (bins > n / (4 * threadCount()) || n <= taskLength) {
    for (Index i = 0; i < n; i++) {
      if (const Index bin = binOf(i); bin < bins) out[bin]++;
    }
    return true;
  }
  std::mutex merging;
  return parallel(ceilDiv(n, taskLength), interruptFlag(), [&](Tasks& tasks) {
    std::vector<Index> table(bins + 1);
    Index* const counts = table.data();
    const BinOf local = binOf;
    for (Index task; tasks.take(task);) {
#pragma GCC unroll 4
      for (Index i = task * taskLength, end = std::min(n, i + taskLength); i < end; i++) counts[local(i)]++;
    }
    const std::lock_guard lock(merging);
    for (Index bin = 0; bin < bins; bin++) out[bin] += counts[bin];
  });
}

template <class T>
bool tallyBetween(const T* values, Index n, const T* edges, Index* out, Index bins) {
  const T first = edges[0], last = edges[bins];
  const double scale = bins / (double(last) - double(first)), top = bins - 1;
  return tally(n, out, bins, [=](Index i) {
    const T x = values[i];
    if (!(x >= first && x <= last)) return bins;
    // Among even edges, the guess is nearly always right.
    const double guess = (double(x) - double(first)) * scale;
    const Index bin = Index(guess < top ? guess : top);
    if (__builtin_expect(x >= edges[bin] && x < edges[bin + 1], 1)) return bin;
    return Index(std::upper_bound(edges + 1, edges + bins, x) - edges) - 1;
  });
}

}  // namespace
}  // namespace cpu

void defineCount(Napi::Object exports) {
  using namespace cpu;

  binding::define(exports, "tally",
                  [](Napi::Env, const std::string& dtype, void* values, Index n, void* edges, Index* out, Index bins) {
                    const auto between = [&](auto zero) {
                      using T = decltype(zero);
                      return tallyBetween(static_cast<const T*>(values), n, static_cast<const T*>(edges), out, bins);
                    };
                    if (edges) return dtype == "float32" ? between(0.f) : between(0.);
                    const auto* positions = static_cast<const uint64_t*>(values);
                    return tally(n, out, bins, [=](Index i) { return Index(std::min<uint64_t>(positions[i], bins)); });
                  });

  binding::define(exports, "compact",
                  [](Napi::Env, const uint8_t* mask, Index n, Index chunk, const Index* ends, Index* out) {
                    return parallelFor(ceilDiv(n, chunk), taskLength / chunk, interruptFlag(), [=](Index part) {
                      Index* next = out + (part ? ends[part - 1] : 0);
                      const Index* const last = out + ends[part];
                      // Every position is stored, and the next one overwrites that of a false element.
                      for (Index i = part * chunk, end = std::min(n, i + chunk); next < last && i < end; i++) {
                        *next = i;
                        next += mask[i] != 0;
                      }
                    });
                  });
}
