// The 14 element types and the conversions between them.
//
// Files in this folder are compiled by the host compiler and by NVRTC, so they use no standard
// header and include nothing: their users put them in order (types, real, complex).

namespace cupola {

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned int;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;

// Storage only: arithmetic on float16 happens in float32, as in NumPy.
struct float16 {
  uint16 bits;
};

template <class T>
struct alignas(2 * sizeof(T)) complex {
  T re, im;
};
using complex64 = complex<float>;
using complex128 = complex<double>;

template <class A, class B>
constexpr bool same = false;
template <class A>
constexpr bool same<A, A> = true;
template <class T>
constexpr bool is_float = same<T, float> || same<T, double>;
template <class T>
constexpr bool is_complex = same<T, complex64> || same<T, complex128>;
template <class T>
constexpr bool is_signed = same<T, int8> || same<T, int16> || same<T, int32> || same<T, int64>;

// The unsigned type in which integer arithmetic on T wraps instead of overflowing.
template <class T, bool Wide = sizeof(T) == 8>
struct Wrapping {
  using type = uint32;
};
template <class T>
struct Wrapping<T, true> {
  using type = uint64;
};
template <class T>
using wrapping = typename Wrapping<T>::type;

template <class To, class From>
inline To from_bits(From x) {
  union {
    From from;
    To to;
  } pun = {x};
  return pun.to;
}

template <class T>
inline T infinity() {
  return T(from_bits<float>(0x7f800000u));
}
template <class T>
inline T not_a_number() {
  return T(from_bits<float>(0x7fc00000u));
}

inline float widen(float16 h) {
#ifdef __CUDA_ARCH__
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(h.bits));
  return wide;
#else
  const uint32 magnitude = h.bits & 0x7fffu;
  const uint32 normal = (magnitude << 13) + (112u << 23);
  const uint32 special = (magnitude << 13) | 0x7f800000u;
  const uint32 tiny = from_bits<uint32>(float(int32(magnitude)) * 0x1p-24f);
  const uint32 bits = magnitude >= 0x7c00u ? special : magnitude < 0x400u ? tiny : normal;
  return from_bits<float>(bits | uint32(h.bits & 0x8000u) << 16);
#endif
}

inline float16 narrow(float x) {
#ifdef __CUDA_ARCH__
  float16 h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h.bits) : "f"(x));
  return h;
#else
  const uint32 all = from_bits<uint32>(x);
  const uint32 magnitude = all & 0x7fffffffu;
  // Floats just above one half are 2^-24 apart, so the addition rounds to a float16 subnormal.
  const uint32 tiny = from_bits<uint32>(from_bits<float>(magnitude) + 0.5f) - 0x3f000000u;
  const uint32 normal = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;
  const uint32 special = magnitude > 0x7f800000u ? 0x7e00u : 0x7c00u;
  const uint32 bits = magnitude >= 143u << 23 ? special : magnitude < 113u << 23 ? tiny : normal;
  return {uint16(bits | (all >> 16 & 0x8000u))};
#endif
}

// Rounding to odd on the way through float32 keeps the two roundings equal to one.
inline float16 narrow(double x) {
  const float nearest = float(x);
  uint32 bits = from_bits<uint32>(nearest);
  if (x == x && double(nearest) != x) bits = (bits - ((double(nearest) > x) == (x > 0))) | 1;
  return narrow(from_bits<float>(bits));
}

template <class To, class From>
inline To convert(From x) {
  if constexpr (same<To, From>) {
    return x;
  } else if constexpr (same<From, float16>) {
    return convert<To>(widen(x));
  } else if constexpr (is_complex<From>) {
    if constexpr (is_complex<To>) return {decltype(To::re)(x.re), decltype(To::re)(x.im)};
    else if constexpr (same<To, bool>) return x.re != 0 || x.im != 0;
    else return convert<To>(x.re);
  } else if constexpr (is_complex<To>) {
    return {decltype(To::re)(x), 0};
  } else if constexpr (same<To, float16>) {
    if constexpr (is_float<From>) return narrow(x);
    else return narrow(float(x));
  } else if constexpr (same<To, bool>) {
    return x != 0;
  } else if constexpr (is_float<From> && !is_float<To>) {
    // Through a signed type, so that negative values wrap on every processor.
    if constexpr (same<To, uint64>) return x < 0 ? uint64(int64(x)) : uint64(x);
    else if constexpr (sizeof(To) == 8 || same<To, uint32>) return To(int64(x));
    else return To(int32(x));
  } else {
    return To(x);
  }
}

}  // namespace cupola
