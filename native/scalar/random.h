// Random numbers. Each value is a pure function of a key, a sampler and a position, so any thread of
// any device can compute it. Follows types.h and real.h.

namespace cupola::rng {

using op::absolute;
using op::exp;
using op::expm1;
using op::floor;
using op::log;
using op::log1p;
using op::sqrt;

constexpr double pi = 3.141592653589793;

template <class T>
struct Lanes {
  T lane[16 / sizeof(T)];
};
using Block = Lanes<uint32>;

constexpr uint32 philox_left = 0xd2511f53u, philox_right = 0xcd9e8d57u;
constexpr uint32 philox_step0 = 0x9e3779b9u, philox_step1 = 0xbb67ae85u;

// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011).
template <int Rounds = 10>
inline Block philox(uint32 a, uint32 b, uint32 c, uint32 d, uint32 key0, uint32 key1) {
  if constexpr (Rounds == 0) {
    return {{a, b, c, d}};
  } else {
    const uint64 left = uint64(a) * philox_left, right = uint64(c) * philox_right;
    return philox<Rounds - 1>(uint32(right >> 32) ^ b ^ key0, uint32(right), uint32(left >> 32) ^ d ^ key1,
                              uint32(left), key0 + philox_step0, key1 + philox_step1);
  }
}

// Packed samplers turn one block into 16 bytes of values. They have no branches, so they vectorise,
// and they call no math library, so every processor gives the same bits.

// In [0, 1). The conversions start from int32, the only ones that every instruction set has in vectors.
inline float unit(uint32 word) { return float(int32(word >> 8)) * 0x1p-24f; }
inline double unit(uint32 low, uint32 high) {
  return double(int32(high >> 1)) * 0x1p-31 + double(int32(low >> 10)) * 0x1p-53;
}

// Never 0. The float may round to 1.
inline float positive_unit(uint32 word) { return (float(int32(word >> 1)) + 0.5f) * 0x1p-31f; }
inline double positive_unit(uint32 low, uint32 high) { return unit(low | 0x400u, high); }

// 1/N + z/(N + 2) + z^2/(N + 4) + ..., up to the divisor Last.
template <int N, int Last, class T>
inline T atanh_series(T z) {
  if constexpr (N == Last) return T(1.0 / N);
  else return T(1.0 / N) + z * atanh_series<N + 2, Last>(z);
}

// 1 - z/(N (N + 1)) (1 - z/((N + 2) (N + 3)) (...)): the cosine from N = 1, and sin(x)/x from N = 2.
template <int N, int Last, class T>
inline T cosine_series(T z) {
  if constexpr (N > Last) return T(1);
  else return T(1) - z * T(1.0 / (N * (N + 1))) * cosine_series<N + 2, Last>(z);
}

// -log(x) for a normal x in (0, 1], from x = 2^-halvings m with m between sqrt(1/2) and sqrt(2).
template <class T>
inline T negative_log(T x) {
  using Bits = wrapping<T>;
  constexpr int fraction = same<T, float> ? 23 : 52;
  const Bits bits = from_bits<Bits>(x);
  const Bits halvings = (from_bits<Bits>(T(1.4142135623730951)) - bits) >> fraction;
  const T m = from_bits<T>(Bits(bits + (halvings << fraction)));
  const T s = (m - 1) / (m + 1);
  return T(int32(halvings)) * T(0.6931471805599453) - 2 * s * atanh_series<1, (same<T, float> ? 9 : 21)>(s * s);
}

// Box and Muller's transform. The angle is a whole number of quarter turns and at most an eighth more.
template <class T>
inline void normal_pair(T positive, T turn, T& first, T& second) {
  constexpr int last = same<T, float> ? 8 : 16;
  const int32 quarters = int32(4 * turn);
  const T x = (4 * turn - T(quarters) - T(0.5)) * T(pi / 2);
  const T radius = sqrt(2 * negative_log(positive)) * T(1 - (quarters & 2));
  const T cosine = cosine_series<1, last>(x * x), sine = x * cosine_series<2, last>(x * x);
  const bool turned = T(quarters & 1) != 0;
  first = radius * (turned ? -sine : cosine);
  second = radius * (turned ? cosine : sine);
}

inline Lanes<uint32> bits(Block b) { return b; }

inline Lanes<float> uniform32(Block b) {
  return {{unit(b.lane[0]), unit(b.lane[1]), unit(b.lane[2]), unit(b.lane[3])}};
}

inline Lanes<double> uniform64(Block b) { return {{unit(b.lane[0], b.lane[1]), unit(b.lane[2], b.lane[3])}}; }

inline Lanes<float> normal32(Block b) {
  Lanes<float> z;
  normal_pair(positive_unit(b.lane[0]), unit(b.lane[1]), z.lane[0], z.lane[1]);
  normal_pair(positive_unit(b.lane[2]), unit(b.lane[3]), z.lane[2], z.lane[3]);
  return z;
}

inline Lanes<double> normal64(Block b) {
  Lanes<double> z;
  normal_pair(positive_unit(b.lane[0], b.lane[1]), unit(b.lane[2], b.lane[3]), z.lane[0], z.lane[1]);
  return z;
}

inline Lanes<float> exponential32(Block b) {
  return {{negative_log(positive_unit(b.lane[0])), negative_log(positive_unit(b.lane[1])),
           negative_log(positive_unit(b.lane[2])), negative_log(positive_unit(b.lane[3]))}};
}

inline Lanes<double> exponential64(Block b) {
  return {{negative_log(positive_unit(b.lane[0], b.lane[1])), negative_log(positive_unit(b.lane[2], b.lane[3]))}};
}

// The other samplers give one value, from as many blocks as they need.

// The blocks that belong to one position.
struct Stream {
  uint64 key, position;
  uint32 sampler;
  uint32 used = 0;
  // The second half of a block, or 0.
  double spare = 0;

  Block block() {
    return philox(uint32(position), uint32(position >> 32), used++, sampler, uint32(key), uint32(key >> 32));
  }
  // In (0, 1).
  double uniform() {
    const double kept = spare;
    spare = 0;
    if (kept != 0) return kept;
    const Block b = block();
    spare = positive_unit(b.lane[2], b.lane[3]);
    return positive_unit(b.lane[0], b.lane[1]);
  }
  double exponential() { return -log(uniform()); }
  double normal() { return normal64(block()).lane[0]; }
};

inline uint64 high_product(uint64 a, uint64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return uint64(static_cast<unsigned __int128>(a) * b >> 64);
#endif
}

// From `low` to `last` inclusive. Scaling 128 bits leaves a bias below 2^-64, with no rejection.
inline uint64 integers(Stream& s, uint64 low, uint64 last) {
  const Block b = s.block();
  const uint64 fine = b.lane[0] | uint64(b.lane[1]) << 32, coarse = b.lane[2] | uint64(b.lane[3]) << 32;
  const uint64 span = last - low + 1;
  if (span == 0) return coarse;
  const uint64 rest = coarse * span;
  return low + high_product(coarse, span) + (rest + high_product(fine, span) < rest);
}

// Marsaglia and Tsang (2000), for a shape of at least 1.
inline double large_gamma(Stream& s, double shape) {
  if (!op::isfinite(shape)) return shape;
  const double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
  while (true) {
    const double z = s.normal(), root = 1 + c * z;
    if (root <= 0) continue;
    const double v = root * root * root, u = s.uniform();
    if (u < 1 - 0.0331 * (z * z) * (z * z) || log(u) < z * z / 2 + d * (1 - v + log(v))) return d * v;
  }
}

// The logarithm of a gamma variate, which small shapes do not underflow.
inline double log_gamma(Stream& s, double shape) {
  const double boosted = log(large_gamma(s, shape + 1));
  return boosted - s.exponential() / absolute(shape);
}

inline double gamma(Stream& s, double shape) { return shape < 1 ? exp(log_gamma(s, shape)) : large_gamma(s, shape); }

inline double beta(Stream& s, double a, double b) {
  if (a >= 1 && b >= 1) {
    const double x = large_gamma(s, a);
    return x / (x + large_gamma(s, b));
  }
  const double x = log_gamma(s, a), gap = x - log_gamma(s, b);
  // Both logarithms overflow only where all the mass is at the two ends.
  if (op::isnan(gap) && a + b < 1) return s.uniform() < a / (a + b);
  return gap < 0 ? exp(gap) / (1 + exp(gap)) : 1 / (1 + exp(-gap));
}

inline double chisquare(Stream& s, double df) { return 2 * gamma(s, df / 2); }

inline double f(Stream& s, double dfnum, double dfden) {
  const double above = chisquare(s, dfnum) / dfnum;
  return above / (chisquare(s, dfden) / dfden);
}

inline double standard_t(Stream& s, double df) {
  const double z = s.normal();
  return op::isinf(df) ? z : z / sqrt(chisquare(s, df) / df);
}

inline double standard_cauchy(Stream& s) { return op::tan(pi * (s.uniform() - 0.5)); }

inline double gumbel(Stream& s, double loc, double scale) { return loc - scale * log(s.exponential()); }

inline double laplace(Stream& s, double loc, double scale) {
  const double u = s.uniform();
  return loc + scale * (u < 0.5 ? log(2 * u) : -log(2 - 2 * u));
}

inline double logistic(Stream& s, double loc, double scale) {
  const double u = s.uniform();
  return loc + scale * log(u / (1 - u));
}

inline double pareto(Stream& s, double a) { return expm1(s.exponential() / a); }

inline double power(Stream& s, double a) { return exp(-s.exponential() / a); }

inline double rayleigh(Stream& s, double scale) { return scale * sqrt(2 * s.exponential()); }

inline double weibull(Stream& s, double a) { return a == 0 ? 0 : op::power(s.exponential(), 1 / a); }

inline double triangular(Stream& s, double left, double mode, double right) {
  const double u = s.uniform(), width = right - left;
  return u * width <= mode - left ? left + sqrt(u * width * (mode - left))
                                  : right - sqrt((1 - u) * width * (right - mode));
}

// Michael, Schucany and Haas (1976). The two roots are mean / ratio and mean * ratio.
inline double wald(Stream& s, double mean, double scale) {
  const double z = s.normal(), w = mean * z * z / (2 * scale), ratio = 1 + w + sqrt(w * (2 + w));
  return s.uniform() * (1 + ratio) <= ratio ? mean / ratio : mean * ratio;
}

// Best and Fisher (1979), between the limits in which the law is uniform and normal.
inline double vonmises_offset(Stream& s, double kappa) {
  if (kappa < 1e-8) return pi * (2 * s.uniform() - 1);
  if (!(kappa < 1e6)) return s.normal() / sqrt(kappa);
  const double r = (1 + sqrt(1 + 4 * kappa * kappa)) / (2 * kappa);
  while (true) {
    const double angle = pi * (2 * s.uniform() - 1), z = op::cos(angle);
    const double w = (1 + r * z) / (r + z), c = kappa * (r - w), u = s.uniform();
    if (u < c * (2 - c) || log(c / u) + 1 >= c) {
      return op::copysign(op::arccos(op::maximum(-1.0, op::minimum(w, 1.0))), angle);
    }
  }
}

inline double vonmises(Stream& s, double mu, double kappa) {
  return op::remainder(mu + vonmises_offset(s, kappa) + pi, 2 * pi) - pi;
}

// Counts. Their probabilities are computed in the saddle-point form of Loader (2000), in which
// nothing large cancels.

inline int64 to_count(double k) { return k < 0x1p63 ? int64(k) : 0x7fffffffffffffffll; }

// log k! - (k log k - k)
inline double stirling_rest(double k) {
  if (k >= 16) {
    const double z = 1 / (k * k);
    return log(2 * pi * k) / 2 + (1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260 - z / 1680))) / k;
  }
  double scaled = 1;
  for (int i = 1; i < k; i++) scaled *= i / k;
  return log(scaled) + k;
}

inline double log_poisson(double k, double mean) {
  return k == 0 ? -mean : (k - mean) - k * log1p((k - mean) / mean) - stirling_rest(k);
}

// Up to a term that does not depend on k.
inline double log_binomial(double k, double n, double p) {
  return log_poisson(k, n * p) + log_poisson(n - k, n * (1 - p));
}

// Inverts a distribution from P(0) and the ratio P(k) / P(k - 1) = a / k - b.
inline int64 invert(Stream& s, double first, double a, double b, double most) {
  while (true) {
    double u = s.uniform(), mass = first;
    for (int k = 0; k <= most && mass > 0; k++, mass *= a / k - b) {
      if (u <= mass) return k;
      u -= mass;
    }
  }
}

// From a mean of 10, Hörmann's transformed rejection (1993).
inline int64 poisson(Stream& s, double mean) {
  if (mean < 10) return invert(s, exp(-mean), mean, 0, 200);
  if (!(mean < 0x1p63)) return to_count(mean);
  const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = s.uniform() - 0.5, v = s.uniform(), edge = 0.5 - absolute(u);
    const double k = floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return to_count(k);
    if (k < 0 || (edge < 0.013 && v > edge)) continue;
    if (log(v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b)) <= log_poisson(k, mean)) return to_count(k);
  }
}

// The same two methods, for p up to 1/2.
inline int64 rare_binomial(Stream& s, double n, double p) {
  if (n * p < 10) return invert(s, exp(n * log1p(-p)), (n + 1) * p / (1 - p), p / (1 - p), n);
  const double spread = sqrt(n * p * (1 - p)), b = 1.15 + 2.53 * spread, a = -0.0873 + 0.0248 * b + 0.01 * p;
  while (true) {
    const double u = s.uniform() - 0.5, v = s.uniform(), edge = 0.5 - absolute(u);
    const double k = floor((2 * a / edge + b) * u + n * p + 0.5);
    if (k < 0 || k > n) continue;
    if (edge >= 0.07 && v <= 0.92 - 4.2 / b) return int64(k);
    const double height = log(v * (2.83 + 5.1 / b) * spread / (a / (edge * edge) + b));
    if (height <= log_binomial(k, n, p) - log_binomial(floor((n + 1) * p), n, p)) return int64(k);
  }
}

inline int64 binomial(Stream& s, double n, double p) {
  const int64 rare = rare_binomial(s, n, op::minimum(p, 1 - p));
  return p > 0.5 ? int64(n) - rare : rare;
}

// Stadlober's ratio of uniforms (1989), where neither `good` nor `n` exceeds half of `total`.
inline double rare_hypergeometric(Stream& s, double good, double total, double n) {
  if (good == 0 || n == 0) return 0;
  const double share = n / total, mean = good * share;
  const double variance = mean * (1 - good / total) * (total - n) / (total - 1);
  const double width = 1.7155277699214135 * sqrt(variance + 0.5) + 0.8989161620588988;
  const auto weight = [&](double k) { return log_binomial(k, good, share) + log_binomial(n - k, total - good, share); };
  const double peak = weight(floor((n + 1) * (good + 1) / (total + 2)));
  while (true) {
    const double u = s.uniform(), k = floor(mean + 0.5 + width * (s.uniform() - 0.5) / u);
    if (k >= 0 && k <= good && k <= n && 2 * log(u) <= weight(k) - peak) return k;
  }
}

inline int64 hypergeometric(Stream& s, double good, double bad, double n) {
  const double total = good + bad, fewer = op::minimum(n, total - n);
  const double rare = rare_hypergeometric(s, op::minimum(good, bad), total, fewer);
  const double among_fewer = good > bad ? fewer - rare : rare;
  return int64(fewer < n ? good - among_fewer : among_fewer);
}

inline int64 geometric(Stream& s, double p) { return to_count(floor(1 - s.exponential() / log1p(-p))); }

inline int64 negative_binomial(Stream& s, double n, double p) { return poisson(s, gamma(s, n) * (1 - p) / p); }

// Kemp (1981): a geometric variate whose ratio is itself drawn.
inline int64 logseries(Stream& s, double p) {
  const double ratio = absolute(expm1(s.uniform() * log1p(-p)));
  return to_count(floor(1 - s.exponential() / log(ratio)));
}

// Devroye (1986), with proposals confined to int64.
inline int64 zipf(Stream& s, double a) {
  if (a > 1000) return 1;
  const double tail = a - 1, reach = expm1(-tail * log(0x1p63)), bound = -expm1(-tail * log(2.0));
  while (true) {
    const double k = floor(exp(-log1p(s.uniform() * reach) / tail));
    if (s.uniform() * k * -expm1(-tail * log1p(1 / k)) <= bound) return to_count(k);
  }
}

inline double noncentral_chisquare(Stream& s, double df, double nonc) {
  if (!op::isfinite(nonc)) return nonc;
  if (df < 1) return chisquare(s, df + 2 * double(poisson(s, nonc / 2)));
  const double shifted = s.normal() + sqrt(nonc);
  return shifted * shifted + chisquare(s, df - 1);
}

inline double noncentral_f(Stream& s, double dfnum, double dfden, double nonc) {
  const double above = noncentral_chisquare(s, dfnum, nonc) / dfnum;
  return above / (chisquare(s, dfden) / dfden);
}

// Running a sampler

// The bits of one float64 or 64-bit integer, or of one for each output.
struct Parameter {
  const uint64* each;
  uint64 all;

  uint64 at(uint64 i) const { return each ? each[i] : all; }
};

// As `encodeRequest` in kernel/cp/backend/primitives/random.ts writes it.
struct Request {
  uint64 key, sampler;
  // The position of the first value.
  uint64 first;
  uint64 count;
  void* out;
  Parameter parameters[3];
};

// A step is the unit of work: a block of a packed sampler, or one value of another.
template <auto Function>
struct Sampler;

template <class T, Lanes<T> (*Function)(Block)>
struct Sampler<Function> {
  static constexpr uint64 width = 16 / sizeof(T);

  static void run(const Request& r, uint64 step) {
    const Lanes<T> values = Function(Stream{r.key, step, uint32(r.sampler)}.block());
    for (uint64 k = 0; k < width; k++) {
      // A position before the first wraps to a large index.
      const uint64 i = step * width + k - r.first;
      if (i < r.count) static_cast<T*>(r.out)[i] = values.lane[k];
    }
  }
};

template <class T, class... Parameters, T (*Function)(Stream&, Parameters...)>
struct Sampler<Function> {
  static constexpr uint64 width = 1;

  static void run(const Request& r, uint64 step) {
    Stream s{r.key, step, uint32(r.sampler)};
    static_cast<T*>(r.out)[step - r.first] = call(s, r, step - r.first);
  }

  // Gathers the parameters one by one.
  template <class... Gathered>
  static T call(Stream& s, const Request& r, uint64 i, Gathered... words) {
    constexpr int count = sizeof...(Gathered);
    if constexpr (count == sizeof...(Parameters)) return Function(s, from_bits<Parameters>(words)...);
    else return call(s, r, i, words..., r.parameters[count].at(i));
  }
};

}  // namespace cupola::rng
