// Matrix products through cuBLAS, in its own column-major terms.
#include "cuda/cublas.h"

#include <map>
#include <optional>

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
  cublasHandle_t& handle = handles[device];
  if (!handle) CUBLAS(cublasCreate, &handle);
  CUBLAS(cublasSetStream, handle, stream);
  return handle;
}

void defineCublas(Napi::Object exports) {
  using binding::define;

  defineCublasSolving(exports);
  define(exports, "openCublas", [](Napi::Env, const std::string& path) {
    if (!library) library.emplace(path);
  });
  define(
      exports, "gemm",
      [](Napi::Env, int device, CUstream stream, bool isComplex, bool isDouble, int batch, int m, int n, int k,
         const void* a, bool aTransposed, int lda, long long aStride, const void* b, bool bTransposed, int ldb,
         long long bStride, void* c, int ldc, long long cStride) {
        // Each pair serves as a real factor and as a complex one.
        alignas(16) static const float singles[] = {1, 0, 0, 0};
        alignas(16) static const double doubles[] = {1, 0, 0, 0};
        const void* one = isDouble ? static_cast<const void*>(doubles) : singles;
        const void* zero = isDouble ? static_cast<const void*>(doubles + 2) : singles + 2;
        const cudaDataType type = isComplex ? (isDouble ? CUDA_C_64F : CUDA_C_32F) : isDouble ? CUDA_R_64F : CUDA_R_32F;
        // C++ sees two overloads of this name; the library exports the one with a cublasComputeType_t.
        static auto* const gemm =
            library.value()
                .get<cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                    const void*, cudaDataType, int, long long, const void*, cudaDataType, int,
                                    long long, const void*, void*, cudaDataType, int, long long, int,
                                    cublasComputeType_t, cublasGemmAlgo_t)>("cublasGemmStridedBatchedEx");
        static_assert(sizeof(static_cast<std::decay_t<decltype(gemm)>>(cublasGemmStridedBatchedEx)) > 0);
        checkCublas(gemm(cublasHandleFor(device, stream), operation(aTransposed), operation(bTransposed), m, n, k, one,
                         a, type, lda, aStride, b, type, ldb, bStride, zero, c, type, ldc, cStride, batch,
                         isDouble ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                    "cublasGemmStridedBatchedEx");
      });
}

}  // namespace cuda
