// Dense factorisations through cuSOLVER. Matrices are column-major with no gaps.
#include <cusolverDn.h>

#include <algorithm>
#include <map>
#include <optional>

#include "cuda/cublas.h"

// These came with CUDA 12.6. Where the header has them too, the compiler checks that the two agree.
extern "C" {
cusolverStatus_t cusolverDnXsyevBatched_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                                   cublasFillMode_t, int64_t, cudaDataType, const void*, int64_t,
                                                   cudaDataType, const void*, cudaDataType, size_t*, size_t*, int64_t);
cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cublasFillMode_t,
                                        int64_t, cudaDataType, void*, int64_t, cudaDataType, void*, cudaDataType, void*,
                                        size_t, void*, size_t, int*, int64_t);
cusolverStatus_t cusolverDnXgeev_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                            cusolverEigMode_t, int64_t, cudaDataType, const void*, int64_t,
                                            cudaDataType, const void*, cudaDataType, const void*, int64_t, cudaDataType,
                                            const void*, int64_t, cudaDataType, size_t*, size_t*);
cusolverStatus_t cusolverDnXgeev(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t, cusolverEigMode_t, int64_t,
                                 cudaDataType, void*, int64_t, cudaDataType, void*, cudaDataType, void*, int64_t,
                                 cudaDataType, void*, int64_t, cudaDataType, void*, size_t, void*, size_t, int*);
}

namespace cuda {
namespace {

std::optional<Library> library;

void checkCusolver(cusolverStatus_t status, const std::string& call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  // cuSOLVER has no function that names a status.
  static const std::map<cusolverStatus_t, const char*> names = {
      {CUSOLVER_STATUS_NOT_INITIALIZED, "NOT_INITIALIZED"},   {CUSOLVER_STATUS_ALLOC_FAILED, "ALLOC_FAILED"},
      {CUSOLVER_STATUS_INVALID_VALUE, "INVALID_VALUE"},       {CUSOLVER_STATUS_ARCH_MISMATCH, "ARCH_MISMATCH"},
      {CUSOLVER_STATUS_EXECUTION_FAILED, "EXECUTION_FAILED"}, {CUSOLVER_STATUS_INTERNAL_ERROR, "INTERNAL_ERROR"},
      {CUSOLVER_STATUS_NOT_SUPPORTED, "NOT_SUPPORTED"}};
  const std::string name = names.count(status) ? names.at(status) : std::to_string(status);
  throw binding::Failure("cusolver", status, call + ": CUSOLVER_STATUS_" + name);
}

#define CUSOLVER(name, ...) checkCusolver(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)
#define TYPED(name, ...) \
  checkCusolver(CUPOLA_TYPED(library.value(), type, cusolverDn, name)(solver.handle, __VA_ARGS__), #name)
#define DOUBLE_AS(realName, complexName, ...)                                                                         \
  if constexpr (std::is_same_v<decltype(type), Float64>) CUSOLVER(cusolverDnD##realName, solver.handle, __VA_ARGS__); \
  else CUSOLVER(cusolverDnZ##complexName, solver.handle, __VA_ARGS__)
#define DOUBLE(name, ...) DOUBLE_AS(name, name, __VA_ARGS__)

using Float64 = BlasType<1>;
using Complex128 = BlasType<3>;

struct Solver {
  cusolverDnHandle_t handle;
  cusolverDnParams_t params;
  gesvdjInfo_t jacobi;
};

// A handle belongs to the context that was current when it was made.
const Solver& solverFor(int device, CUstream stream) {
  static thread_local std::map<int, Solver> solvers;
  activate(device);
  Solver& solver = solvers[device];
  createOnce(solver.handle, [](auto* made) { CUSOLVER(cusolverDnCreate, made); });
  createOnce(solver.params, [](auto* made) { CUSOLVER(cusolverDnCreateParams, made); });
  createOnce(solver.jacobi, [](auto* made) { CUSOLVER(cusolverDnCreateGesvdjInfo, made); });
  CUSOLVER(cusolverDnSetStream, solver.handle, stream);
  return solver;
}

// Where a call runs. `borrow` lends it bytes from the device's pool.
struct Site {
  explicit Site(Napi::Array site)
      : device(binding::fromJs<int>(site.Get(0u))),
        stream(binding::fromJs<CUstream>(site.Get(1u))),
        place(binding::fromJs<int>(site.Get(2u))),
        borrow(site.Get(3u).As<Napi::Function>()) {}

  void* bytes(size_t count) const { return borrowOn(device, borrow, std::max<size_t>(count, 1)); }
  template <class Type>
  auto* elements(Type type, int count) const {
    return type.matrix(bytes(count * sizeof(typename Type::Element)));
  }

  template <class Body>
  void run(Body body) const {
    const Solver& solver = solverFor(device, stream);
    withType(place, [&](auto type) { body(solver, type); });
  }

  // Only LU and its solver come in single precision.
  cudaDataType dataType() const {
    if (place % 2 == 0) throw std::invalid_argument("this factorisation takes float64 or complex128");
    return place == 1 ? CUDA_R_64F : CUDA_C_64F;
  }

  template <class Body>
  void runDouble(Body body) const {
    const Solver& solver = solverFor(device, stream);
    if (dataType() == CUDA_R_64F) body(solver, Float64());
    else body(solver, Complex128());
  }

  int device;
  CUstream stream;
  int place;
  Napi::Function borrow;
};

// The two work areas of the 64-bit interface.
struct Workspace {
  size_t deviceBytes = 0, hostBytes = 0;

  template <class Body>
  void lend(const Site& site, Body body) const {
    std::vector<char> host(hostBytes);
    body(site.bytes(deviceBytes), host.data());
    if (hostBytes > 0) finishWithHostMemory(site.stream);
  }
};

constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

cusolverEigMode_t modeOf(bool withVectors) {
  return withVectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

void defineFactorisations(Napi::Object exports) {
  using binding::define;

  define(exports, "getrf", [](Napi::Env, Napi::Array at, int m, int n, void* a, int* pivots, int* info) {
    const Site site(at);
    site.run([&](const Solver& solver, auto type) {
      int size;
      TYPED(getrf_bufferSize, m, n, type.matrix(a), m, &size);
      TYPED(getrf, m, n, type.matrix(a), m, site.elements(type, size), pivots, info);
    });
  });
  define(exports, "getrs",
         [](Napi::Env, Napi::Array at, cublasOperation_t operation, int n, int columns, void* a, int* pivots, void* b) {
           const Site site(at);
           site.run([&](const Solver& solver, auto type) {
             TYPED(getrs, operation, n, columns, type.matrix(a), n, pivots, type.matrix(b), n,
                   static_cast<int*>(site.bytes(sizeof(int))));
           });
         });
  define(exports, "potrf", [](Napi::Env, Napi::Array at, int n, void* a, int* info) {
    const Site site(at);
    site.runDouble([&](const Solver& solver, auto type) {
      int size;
      DOUBLE(potrf_bufferSize, lower, n, type.matrix(a), n, &size);
      DOUBLE(potrf, lower, n, type.matrix(a), n, site.elements(type, size), size, info);
    });
  });
  define(exports, "potrfBatched", [](Napi::Env, Napi::Array at, int n, void* a, int* info, int batch) {
    Site(at).runDouble(
        [&](const Solver& solver, auto type) { DOUBLE(potrfBatched, lower, n, type.matrices(a), n, info, batch); });
  });
  define(exports, "geqrf", [](Napi::Env, Napi::Array at, int m, int n, void* a, void* tau) {
    const Site site(at);
    site.runDouble([&](const Solver& solver, auto type) {
      int size;
      DOUBLE(geqrf_bufferSize, m, n, type.matrix(a), m, &size);
      DOUBLE(geqrf, m, n, type.matrix(a), m, type.matrix(tau), site.elements(type, size), size,
             static_cast<int*>(site.bytes(sizeof(int))));
    });
  });
  define(exports, "orgqr", [](Napi::Env, Napi::Array at, int m, int n, int k, void* a, void* tau) {
    const Site site(at);
    site.runDouble([&](const Solver& solver, auto type) {
      int size;
      DOUBLE_AS(orgqr_bufferSize, ungqr_bufferSize, m, n, k, type.matrix(a), m, type.matrix(tau), &size);
      DOUBLE_AS(orgqr, ungqr, m, n, k, type.matrix(a), m, type.matrix(tau), site.elements(type, size), size,
                static_cast<int*>(site.bytes(sizeof(int))));
    });
  });
}

// A batch of Hermitian eigenproblems. A library that lacks the routine for these has Jacobi's method.
class EigenBatch {
 public:
  EigenBatch(Napi::Array at, bool withVectors, int n, void* a, double* w, int count)
      : site_(at), mode_(modeOf(withVectors)), n_(n), a_(a), w_(w), count_(count) {
    site_.runDouble([&](const Solver& solver, auto type) {
      if (isJacobi_) {
        DOUBLE_AS(syevjBatched_bufferSize, heevjBatched_bufferSize, mode_, lower, n, type.matrix(a), n, w, &elements_,
                  settings(), count);
        work_.deviceBytes = elements_ * sizeof(*type.matrix(a));
      } else {
        CUSOLVER(cusolverDnXsyevBatched_bufferSize, solver.handle, solver.params, mode_, lower, n, site_.dataType(), a,
                 n, CUDA_R_64F, w, site_.dataType(), &work_.deviceBytes, &work_.hostBytes, count);
      }
    });
  }

  size_t workBytes() const { return work_.deviceBytes; }

  void solve(int* info) const {
    site_.runDouble([&](const Solver& solver, auto type) {
      work_.lend(site_, [&](void* device, void* host) {
        if (isJacobi_) {
          DOUBLE_AS(syevjBatched, heevjBatched, mode_, lower, n_, type.matrix(a_), n_, w_, type.matrix(device),
                    elements_, info, settings(), count_);
        } else {
          CUSOLVER(cusolverDnXsyevBatched, solver.handle, solver.params, mode_, lower, n_, site_.dataType(), a_, n_,
                   CUDA_R_64F, w_, site_.dataType(), device, work_.deviceBytes, host, work_.hostBytes, info, count_);
        }
      });
    });
  }

 private:
  static syevjInfo_t settings() {
    static thread_local syevjInfo_t defaults = nullptr;
    return createOnce(defaults, [](auto* made) { CUSOLVER(cusolverDnCreateSyevjInfo, made); });
  }

  const bool isJacobi_ = !library.value().has("cusolverDnXsyevBatched");
  Site site_;
  cusolverEigMode_t mode_;
  int n_;
  void* a_;
  double* w_;
  int count_, elements_ = 0;
  Workspace work_;
};

void defineSpectra(Napi::Object exports) {
  using binding::define;

  define(exports, "syevd", [](Napi::Env, Napi::Array at, bool withVectors, int n, void* a, void* w, int* info) {
    const Site site(at);
    const Solver& solver = solverFor(site.device, site.stream);
    const auto type = site.dataType(), real = CUDA_R_64F;
    Workspace work;
    CUSOLVER(cusolverDnXsyevd_bufferSize, solver.handle, solver.params, modeOf(withVectors), lower, n, type, a, n, real,
             w, type, &work.deviceBytes, &work.hostBytes);
    work.lend(site, [&](void* device, void* host) {
      CUSOLVER(cusolverDnXsyevd, solver.handle, solver.params, modeOf(withVectors), lower, n, type, a, n, real, w, type,
               device, work.deviceBytes, host, work.hostBytes, info);
    });
  });
  define(exports, "eigenBatchBytes",
         [](Napi::Env, Napi::Array at, bool withVectors, int n, void* a, double* w, int batch) {
           return EigenBatch(at, withVectors, n, a, w, batch).workBytes();
         });
  define(exports, "syevBatched",
         [](Napi::Env, Napi::Array at, bool withVectors, int n, void* a, double* w, int* info, int batch) {
           EigenBatch(at, withVectors, n, a, w, batch).solve(info);
         });
  define(exports, "geev", [](Napi::Env, Napi::Array at, int n, void* a, void* w, void* vectors, int* info) {
    const Site site(at);
    const Solver& solver = solverFor(site.device, site.stream);
    const auto type = site.dataType(), complex = CUDA_C_64F;
    const auto left = modeOf(false), right = modeOf(vectors != nullptr);
    Workspace work;
    CUSOLVER(cusolverDnXgeev_bufferSize, solver.handle, solver.params, left, right, n, type, a, n, complex, w, type,
             nullptr, n, type, vectors, n, type, &work.deviceBytes, &work.hostBytes);
    work.lend(site, [&](void* device, void* host) {
      CUSOLVER(cusolverDnXgeev, solver.handle, solver.params, left, right, n, type, a, n, complex, w, type, nullptr, n,
               type, vectors, n, type, device, work.deviceBytes, host, work.hostBytes, info);
    });
  });
  define(exports, "gesvd",
         [](Napi::Env, Napi::Array at, int m, int n, void* a, void* s, void* u, int uColumns, void* vh, int* info) {
           const Site site(at);
           const Solver& solver = solverFor(site.device, site.stream);
           const auto type = site.dataType(), real = CUDA_R_64F;
           const signed char job = !u ? 'N' : uColumns > n ? 'A' : 'S';
           Workspace work;
           CUSOLVER(cusolverDnXgesvd_bufferSize, solver.handle, solver.params, job, job, m, n, type, a, m, real, s,
                    type, u, m, type, vh, n, type, &work.deviceBytes, &work.hostBytes);
           work.lend(site, [&](void* device, void* host) {
             CUSOLVER(cusolverDnXgesvd, solver.handle, solver.params, job, job, m, n, type, a, m, real, s, type, u, m,
                      type, vh, n, type, device, work.deviceBytes, host, work.hostBytes, info);
           });
         });
  // `u` and `v` are square, and `v` is not transposed. Both must be there, even when they are not asked for.
  define(exports, "gesvdjBatched",
         [](Napi::Env, Napi::Array at, bool withVectors, int m, int n, void* a, double* s, void* u, void* v, int* info,
            int batch) {
           const Site site(at);
           site.runDouble([&](const Solver& solver, auto type) {
             int size;
             DOUBLE(gesvdjBatched_bufferSize, modeOf(withVectors), m, n, type.matrix(a), m, s, type.matrix(u), m,
                    type.matrix(v), n, &size, solver.jacobi, batch);
             DOUBLE(gesvdjBatched, modeOf(withVectors), m, n, type.matrix(a), m, s, type.matrix(u), m, type.matrix(v),
                    n, site.elements(type, size), size, info, solver.jacobi, batch);
           });
         });
}

}  // namespace

void defineCusolver(Napi::Object exports) {
  binding::define(exports, "openCusolver", [](Napi::Env, const std::string& path) { openOnce(library, path); });
  binding::define(exports, "cusolverHas", [](Napi::Env, const std::string& name) { return library.value().has(name); });
  defineFactorisations(exports);
  defineSpectra(exports);
}

}  // namespace cuda
