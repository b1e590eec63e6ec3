// Matrix products through cuBLAS, in its own column-major terms.
#include "cuda/cublas.h"

#include <map>
#include <optional>

#include "cuda/factors.h"

namespace cuda {
namespace {

std::optional<Library> library;

cublasOperation_t operation(bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; }

}  // namespace

const Library& cublas() { return library.value(); }

void checkCublas(cublasStatus_t status, const std::string& call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw binding::Failure("cublas", status, call + ": " + CUPOLA_SYMBOL(library.value(), cublasGetStatusName)(status));
}

#define CUBLAS(name, ...) checkCublas(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)

// A handle belongs to the context that was current when it was made.
cublasHandle_t cublasHandleFor(int device, CUstream stream) {
  static thread_local std::map<int, cublasHandle_t> handles;
  activate(device);
  const cublasHandle_t handle = createOnce(handles[device], [](auto* made) { CUBLAS(cublasCreate, made); });
  CUBLAS(cublasSetStream, handle, stream);
  return handle;
}

void defineCublas(Napi::Object exports) {
  using binding::define;

  defineCublasSolving(exports);
  define(exports, "openCublas", [](Napi::Env, const std::string& path) { openOnce(library, path); });
  define(exports, "prepareCublas", [](Napi::Env, int device) {
    // Otherwise the parts of a long sum of float16 may be added up in float16.
    CUBLAS(cublasSetMathMode, cublasHandleFor(device, nullptr), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  });
  define(exports, "gemm",
         [](Napi::Env, int device, CUstream stream, bool isComplex, int realBytes, int batch, int m, int n, int k,
            const void* a, bool aTransposed, int lda, long long aStride, const void* b, bool bTransposed, int ldb,
            long long bStride, void* c, int ldc, long long cStride) {
           const bool isDouble = realBytes == 8;
           // The factors of float16 are float32, as its sums are.
           const auto [factorType, one, zero] = factorsOf(isComplex, isDouble);
           const cudaDataType type = realBytes == 2 ? CUDA_R_16F : factorType;
           // C++ sees two overloads of this name; the library exports the one with a cublasComputeType_t.
           static auto* const gemm =
               library.value()
                   .get<cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                       const void*, cudaDataType, int, long long, const void*, cudaDataType, int,
                                       long long, const void*, void*, cudaDataType, int, long long, int,
                                       cublasComputeType_t, cublasGemmAlgo_t)>("cublasGemmStridedBatchedEx");
           static_assert(sizeof(static_cast<std::decay_t<decltype(gemm)>>(cublasGemmStridedBatchedEx)) > 0);
           checkCublas(gemm(cublasHandleFor(device, stream), operation(aTransposed), operation(bTransposed), m, n, k,
                            one, a, type, lda, aStride, b, type, ldb, bStride, zero, c, type, ldc, cStride, batch,
                            isDouble ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                       "cublasGemmStridedBatchedEx");
         });
}

}  // namespace cuda
