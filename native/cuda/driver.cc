// Opens the driver, checks its status codes, and keeps the contexts.
#include "cuda/driver.h"

#include <map>
#include <optional>

namespace cuda {
namespace {

std::optional<Library> library;

}  // namespace

const Library& driver() { return library.value(); }

void check(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char *name = nullptr, *text = nullptr;
  CUPOLA_SYMBOL(driver(), cuGetErrorName)(status, &name);
  CUPOLA_SYMBOL(driver(), cuGetErrorString)(status, &text);
  throw binding::Failure("driver", status,
                         std::string(call) + ": " + (name ? name : "status " + std::to_string(status)) + ": " +
                             (text ? text : "no description"));
}

CUdevice deviceAt(int ordinal) {
  CUdevice device;
  CU(cuDeviceGet, &device, ordinal);
  return device;
}

CUcontext activate(int device) {
  static thread_local std::map<int, CUcontext> contexts;
  const CUcontext context =
      createOnce(contexts[device], [=](auto* made) { CU(cuDevicePrimaryCtxRetain, made, deviceAt(device)); });
  CU(cuCtxSetCurrent, context);
  return context;
}

void defineDriver(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

  defineMemory(exports);
  defineStreams(exports);
  defineNvtx(exports);
  // Keeps a library loaded for others that name it.
  define(exports, "preload", [](Env, const std::string& path) { Library{path}; });
  define(exports, "openDriver", [](Env, const std::string& path) {
    openOnce(library, path);
    int version = 0;
    CU(cuDriverGetVersion, &version);
    return version;
  });
  define(exports, "deviceCount", [](Env) {
    int count = 0;
    CU(cuInit, 0);
    CU(cuDeviceGetCount, &count);
    return count;
  });

  // A sticky error shows here, where a library reports only that its call failed.
  define(exports, "contextStatus", [](Env) { return int(CUPOLA_SYMBOL(driver(), cuStreamQuery)(nullptr)); });
}

}  // namespace cuda
