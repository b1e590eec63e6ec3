// CUDA's vector types, with the alignment that it gives them. Part of the prelude.
#pragma once

#define CUPOLA_VECTORS_BUT_3(name, T)                                           \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                            \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define CUPOLA_VECTORS(name, T)  \
  struct name##3 { T x, y, z; }; \
  CUPOLA_VECTORS_BUT_3(name, T)

using uint3 = runner::Dim3;
CUPOLA_VECTORS_BUT_3(uint, unsigned)
CUPOLA_VECTORS(char, signed char)
CUPOLA_VECTORS(uchar, unsigned char)
CUPOLA_VECTORS(short, short)
CUPOLA_VECTORS(ushort, unsigned short)
CUPOLA_VECTORS(int, int)
CUPOLA_VECTORS(long, long)
CUPOLA_VECTORS(ulong, unsigned long)
CUPOLA_VECTORS(longlong, long long)
CUPOLA_VECTORS(ulonglong, unsigned long long)
CUPOLA_VECTORS(float, float)
CUPOLA_VECTORS(double, double)

struct dim3 : uint3 {
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : uint3{x, y, z} {}
  constexpr dim3(uint3 other) : uint3(other) {}
};
