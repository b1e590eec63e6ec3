// float16 as it lies in memory. It converts to float for arithmetic, and needs none of NVIDIA's headers.
#pragma once

#include "cupola/scalar_types.cuh"

class float16 {
 public:
  static constexpr int cupola_dtype = 9;

  float16() = default;
  template <class T, class = decltype(float(T()))>
  float16(T x) : bits_(narrow(float(x))) {}
  operator float() const { return widen(bits_); }

  float16& operator+=(float x) { return *this = *this + x; }
  float16& operator-=(float x) { return *this = *this - x; }
  float16& operator*=(float x) { return *this = *this * x; }
  float16& operator/=(float x) { return *this = *this / x; }

 private:
  static float widen(unsigned short bits) { return cupola::widen(cupola::float16{bits}); }
  static unsigned short narrow(float x) { return cupola::narrow(x).bits; }

  unsigned short bits_;
};

// Without these, a call could not choose between its float and double forms.
inline float min(float16 a, float16 b) { return fminf(a, b); }
inline float max(float16 a, float16 b) { return fmaxf(a, b); }
