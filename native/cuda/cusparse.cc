// Sparse times dense through cuSPARSE's generic interface.
#include <cusparse.h>

#include <algorithm>
#include <map>
#include <optional>

#include "common/sparse_product.h"
#include "cuda/driver.h"
#include "cuda/factors.h"

namespace cuda {
namespace {

std::optional<Library> library;

void checkCusparse(cusparseStatus_t status, const std::string& call) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw binding::Failure("cusparse", status,
                         call + ": " + CUPOLA_SYMBOL(library.value(), cusparseGetErrorName)(status));
}

#define CUSPARSE(name, ...) checkCusparse(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)

// A handle belongs to the context that was current when it was made.
cusparseHandle_t handleFor(int device, CUstream stream) {
  static thread_local std::map<int, cusparseHandle_t> handles;
  activate(device);
  const cusparseHandle_t handle = createOnce(handles[device], [](auto* made) { CUSPARSE(cusparseCreate, made); });
  CUSPARSE(cusparseSetStream, handle, stream);
  return handle;
}

// Destroys the descriptor that is created into it.
template <class Descriptor, class Destroy>
struct Owner {
  Owner(Descriptor none, Destroy destroy) : descriptor(none), destroy(destroy) {}
  Owner(const Owner&) = delete;
  ~Owner() {
    if (descriptor) destroy(descriptor);
  }
  Descriptor descriptor;
  Destroy destroy;
};

#define OWNER(name, Descriptor, destroy) Owner name(Descriptor{}, CUPOLA_SYMBOL(library.value(), destroy))

// `allocate` takes a size in bytes, and returns the address of a workspace.
void multiply(int device, CUstream stream, const sparse::Product& p, Napi::Function allocate) {
  const cusparseHandle_t handle = handleFor(device, stream);
  const auto [type, one, zero] = factorsOf(p.isComplex, p.isDouble);
  const auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const auto operation = p.transposed ? CUSPARSE_OPERATION_TRANSPOSE : plain;
  size_t bytes = 0;
  const auto workspace = [&] { return borrowOn(device, allocate, bytes); };

  OWNER(a, cusparseConstSpMatDescr_t, cusparseDestroySpMat);
  CUSPARSE(cusparseCreateConstCsr, &a.descriptor, p.rows, p.cols, p.count, p.indptr, p.indices, p.values,
           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type);
  if (p.width == 1) {
    OWNER(x, cusparseConstDnVecDescr_t, cusparseDestroyDnVec);
    OWNER(y, cusparseDnVecDescr_t, cusparseDestroyDnVec);
    CUSPARSE(cusparseCreateConstDnVec, &x.descriptor, p.denseRows(), p.dense, type);
    CUSPARSE(cusparseCreateDnVec, &y.descriptor, p.outRows(), p.out, type);
    CUSPARSE(cusparseSpMV_bufferSize, handle, operation, one, a.descriptor, x.descriptor, zero, y.descriptor, type,
             CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
    CUSPARSE(cusparseSpMV, handle, operation, one, a.descriptor, x.descriptor, zero, y.descriptor, type,
             CUSPARSE_SPMV_ALG_DEFAULT, workspace());
    return;
  }
  // Before release 12.7.20, SpMM overruns its grid beyond about a million columns.
  constexpr int64_t mostColumns = 1 << 19;
  const int64_t itemsize = (p.isDouble ? 8 : 4) * (p.isComplex ? 2 : 1);
  for (int64_t first = 0; first < p.width; first += mostColumns) {
    const int64_t columns = std::min<int64_t>(mostColumns, p.width - first);
    OWNER(b, cusparseConstDnMatDescr_t, cusparseDestroyDnMat);
    OWNER(c, cusparseDnMatDescr_t, cusparseDestroyDnMat);
    CUSPARSE(cusparseCreateConstDnMat, &b.descriptor, p.denseRows(), columns, p.width,
             static_cast<const char*>(p.dense) + first * itemsize, type, CUSPARSE_ORDER_ROW);
    CUSPARSE(cusparseCreateDnMat, &c.descriptor, p.outRows(), columns, p.width,
             static_cast<char*>(p.out) + first * itemsize, type, CUSPARSE_ORDER_ROW);
    CUSPARSE(cusparseSpMM_bufferSize, handle, operation, plain, one, a.descriptor, b.descriptor, zero, c.descriptor,
             type, CUSPARSE_SPMM_ALG_DEFAULT, &bytes);
    CUSPARSE(cusparseSpMM, handle, operation, plain, one, a.descriptor, b.descriptor, zero, c.descriptor, type,
             CUSPARSE_SPMM_ALG_DEFAULT, workspace());
  }
}

}  // namespace

void defineCusparse(Napi::Object exports) {
  using binding::define;

  define(exports, "openCusparse", [](Napi::Env, const std::string& path) { openOnce(library, path); });
  define(exports, "prepareCusparse", [](Napi::Env, int device) { handleFor(device, nullptr); });
  define(exports, "sparseMatmul",
         [](Napi::Env, int device, CUstream stream, const std::vector<int64_t>& fields, Napi::Function allocate) {
           multiply(device, stream, sparse::Product(fields), allocate);
         });
}

}  // namespace cuda
