// Runs the samplers of scalar/random.h on the thread pool.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <string_view>
#include <unordered_map>

#include "cpu/bindings.h"
#include "cpu/threads.h"
#include "scalar/types.h"
// types.h comes first.
#include "scalar/real.h"
// random.h builds on real.h.
#include "scalar/random.h"

namespace {

using namespace cupola;
using rng::Request;

// Runs start at multiples of this, so the high half of the counter is constant within each.
constexpr uint32 runLength = 256;

using Run = void (*)(const Request&, uint64 begin, uint32 steps);

template <auto Function>
inline void fill(const Request& r, uint64 begin, uint32 steps) {
  constexpr uint64 width = rng::Sampler<Function>::width;
  if constexpr (width == 1) {
    for (uint32 i = 0; i < steps; i++) rng::Sampler<Function>::run(r, begin + i);
  } else {
    // Two simple loops over local arrays, which is the form that vectorises.
    uint32 words[4][runLength];
    const uint32 low = uint32(begin), high = uint32(begin >> 32), sampler = uint32(r.sampler);
    for (uint32 i = 0; i < steps; i++) {
      const rng::Block block = rng::philox(low + i, high, 0, sampler, uint32(r.key), uint32(r.key >> 32));
      for (int k = 0; k < 4; k++) words[k][i] = block.lane[k];
    }
    using T = std::decay_t<decltype(Function({}).lane[0])>;
    T values[runLength * width];
    for (uint64 i = 0; i < steps; i++) {
      const auto lanes = Function({{words[0][i], words[1][i], words[2][i], words[3][i]}});
      for (uint64 k = 0; k < width; k++) values[i * width + k] = lanes.lane[k];
    }
    const uint64 from = std::max(begin * width, r.first), to = std::min((begin + steps) * width, r.first + r.count);
    std::memcpy(static_cast<T*>(r.out) + (from - r.first), values + (from - begin * width), (to - from) * sizeof(T));
  }
}

#define CUPOLA_VARIANT(name, ...)                                                        \
  template <auto Function>                                                               \
  __attribute__((__VA_ARGS__)) void name(const Request& r, uint64 begin, uint32 steps) { \
    fill<Function>(r, begin, steps);                                                     \
  }
CUPOLA_VARIANT(fillBaseline, flatten)
#ifdef __x86_64__
CUPOLA_VARIANT(fillAvx2, flatten, target("avx2"))
CUPOLA_VARIANT(fillAvx512, flatten, target("avx512f,avx512dq,avx512bw,avx512vl,prefer-vector-width=512"))
#endif

struct Entry {
  Run run;
  uint64 width;
};

template <auto Function>
Entry entry() {
  constexpr uint64 width = rng::Sampler<Function>::width;
  if constexpr (width == 1) {
    return {fill<Function>, width};
  } else {
#ifdef __x86_64__
    const std::string_view set = cpu::instructionSet();
    if (set != "baseline") return {set == "avx2" ? fillAvx2<Function> : fillAvx512<Function>, width};
#endif
    return {fillBaseline<Function>, width};
  }
}

const Entry& entryOf(const std::string& name) {
#define ROW(name)             \
  {                           \
    #name, entry<rng::name>() \
  }
  // clang-format off
  static const std::unordered_map<std::string, Entry> entries = {
      ROW(bits), ROW(uniform32), ROW(uniform64), ROW(normal32), ROW(normal64), ROW(exponential32),
      ROW(exponential64), ROW(integers), ROW(gamma), ROW(log_gamma), ROW(beta), ROW(chisquare), ROW(f),
      ROW(standard_t), ROW(standard_cauchy), ROW(gumbel), ROW(laplace), ROW(logistic), ROW(pareto), ROW(power),
      ROW(rayleigh), ROW(weibull), ROW(triangular), ROW(wald), ROW(vonmises), ROW(noncentral_chisquare),
      ROW(noncentral_f), ROW(poisson), ROW(binomial), ROW(hypergeometric), ROW(geometric), ROW(negative_binomial),
      ROW(logseries), ROW(zipf)};
  // clang-format on
  return entries.at(name);
}

bool sample(const Entry& sampler, const Request& r) {
  const uint64 begin = r.first / sampler.width, end = (r.first + r.count - 1) / sampler.width + 1;
  const uint64 perTask = runLength * (sampler.width == 1 ? 8 : 64);
  const uint64 origin = begin / runLength * runLength;
  return cpu::parallel((end - origin + perTask - 1) / perTask, interruptFlag(), [&](cpu::Tasks& tasks) {
    for (cpu::Index task; tasks.take(task);) {
      const uint64 start = origin + task * perTask;
      for (uint64 at = start; at < std::min(end, start + perTask); at += runLength) {
        const uint64 from = std::max(at, begin);
        sampler.run(r, from, uint32(std::min(end, at + runLength) - from));
      }
    }
  });
}

}  // namespace

void defineRandom(Napi::Object exports) {
  binding::define(exports, "sample", [](Napi::Env, const std::string& name, Napi::Value request) {
    return sample(entryOf(name), *binding::dataOf<Request>(request));
  });
}
