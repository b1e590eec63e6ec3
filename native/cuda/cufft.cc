// cuFFT's plans, whose work areas the caller supplies.
#include <cufft.h>

#include <optional>

#include "cuda/driver.h"

namespace cuda {
namespace {

std::optional<Library> library;

// cuFFT has no function that names a status.
std::string describe(cufftResult status) {
  switch (status) {
    case CUFFT_ALLOC_FAILED:
      return "CUFFT_ALLOC_FAILED; the GPU has no room for the plan, so drop arrays or clear the plan cache";
    case CUFFT_INVALID_SIZE:
      return "CUFFT_INVALID_SIZE; pad the array to lengths with small prime factors, or transform it in parts";
    case CUFFT_INVALID_PLAN: return "CUFFT_INVALID_PLAN";
    case CUFFT_INVALID_VALUE: return "CUFFT_INVALID_VALUE";
    case CUFFT_INTERNAL_ERROR: return "CUFFT_INTERNAL_ERROR";
    case CUFFT_EXEC_FAILED: return "CUFFT_EXEC_FAILED";
    case CUFFT_SETUP_FAILED: return "CUFFT_SETUP_FAILED";
    default: return "cufftResult " + std::to_string(status);
  }
}

void checkCufft(cufftResult status, const std::string& call) {
  if (status != CUFFT_SUCCESS) throw binding::Failure("cufft", status, call + ": " + describe(status));
}

#define CUFFT(name, ...) checkCufft(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)

// Destroys a plan unless it is released.
class NewPlan {
 public:
  NewPlan() { CUFFT(cufftCreate, &handle_); }
  NewPlan(const NewPlan&) = delete;
  ~NewPlan() {
    if (isOwned_) CUPOLA_SYMBOL(library.value(), cufftDestroy)(handle_);
  }
  cufftHandle get() const { return handle_; }
  cufftHandle release() { return isOwned_ = false, handle_; }

 private:
  cufftHandle handle_;
  bool isOwned_ = true;
};

// Converts to the pointer type that each of cuFFT's functions asks for.
struct Pointer {
  void* address;
  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

void execute(cufftHandle plan, cufftType type, Pointer in, Pointer out, int direction) {
  switch (type) {
    case CUFFT_C2C: return CUFFT(cufftExecC2C, plan, in, out, direction);
    case CUFFT_Z2Z: return CUFFT(cufftExecZ2Z, plan, in, out, direction);
    case CUFFT_R2C: return CUFFT(cufftExecR2C, plan, in, out);
    case CUFFT_D2Z: return CUFFT(cufftExecD2Z, plan, in, out);
    case CUFFT_C2R: return CUFFT(cufftExecC2R, plan, in, out);
    case CUFFT_Z2D: return CUFFT(cufftExecZ2D, plan, in, out);
  }
}

cufftType typeOf(int kind, bool isDouble) {
  constexpr cufftType types[][2] = {{CUFFT_C2C, CUFFT_Z2Z}, {CUFFT_R2C, CUFFT_D2Z}, {CUFFT_C2R, CUFFT_Z2D}};
  return types[kind][isDouble];
}

}  // namespace

void defineCufft(Napi::Object exports) {
  using binding::define;

  define(exports, "openCufft", [](Napi::Env, const std::string& path) { openOnce(library, path); });
  define(exports, "makeFftPlan",
         [](Napi::Env, int device, int kind, bool isDouble, std::vector<long long> lengths, long long batch,
            bool isInterleaved) {
           activate(device);
           NewPlan plan;
           CUFFT(cufftSetAutoAllocation, plan.get(), 0);
           // With null embeddings cuFFT takes the transforms as packed, and ignores strides and distances.
           long long* const embedding = isInterleaved ? lengths.data() : nullptr;
           const long long stride = isInterleaved ? batch : 1;
           size_t workBytes = 0;
           CUFFT(cufftMakePlanMany64, plan.get(), int(lengths.size()), lengths.data(), embedding, stride, 1, embedding,
                 stride, 1, typeOf(kind, isDouble), batch, &workBytes);
           return std::vector<double>{double(plan.release()), double(workBytes)};
         });
  define(exports, "runFftPlan",
         [](Napi::Env, int device, CUstream stream, cufftHandle plan, int kind, bool isDouble, bool isInverse, void* in,
            void* out, void* work) {
           activate(device);
           CUFFT(cufftSetStream, plan, stream);
           if (work) CUFFT(cufftSetWorkArea, plan, work);
           execute(plan, typeOf(kind, isDouble), {in}, {out}, isInverse ? CUFFT_INVERSE : CUFFT_FORWARD);
         });
  define(exports, "destroyFftPlan", [](Napi::Env, int device, cufftHandle plan) {
    activate(device);
    CUFFT(cufftDestroy, plan);
  });
}

}  // namespace cuda
