// The element type of a product in cuBLAS or cuSPARSE, with the factors one and zero of that type.
#pragma once

#include <library_types.h>

namespace cuda {

struct Factors {
  cudaDataType type;
  const void *one, *zero;
};

inline Factors factorsOf(bool isComplex, bool isDouble) {
  // Each pair serves as a real factor and as a complex one.
  alignas(16) static const float singles[] = {1, 0, 0, 0};
  alignas(16) static const double doubles[] = {1, 0, 0, 0};
  if (isDouble) return {isComplex ? CUDA_C_64F : CUDA_R_64F, doubles, doubles + 2};
  return {isComplex ? CUDA_C_32F : CUDA_R_32F, singles, singles + 2};
}

}  // namespace cuda
