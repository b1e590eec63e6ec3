// Contexts, modules and launches.
#include "cuda/driver.h"

#include <map>
#include <optional>

namespace cuda {
namespace {

std::optional<Library> library;

// The layout that kernel/cp/backend/cuda/launch.ts writes.
struct Launch {
  uint32_t grid[3], block[3], sharedBytes, argumentCount;
  uint32_t argumentOffsets[256];
};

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
  CUcontext& context = contexts[device];
  if (!context) CU(cuDevicePrimaryCtxRetain, &context, deviceAt(device));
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
    if (!library) library.emplace(path);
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

  define(exports, "loadModule", [](Env, int device, Napi::Value cubin) {
    CUmodule module;
    activate(device);
    CU(cuModuleLoadData, &module, binding::dataOf(cubin));
    return module;
  });
  define(exports, "getFunction", [](Env, int device, CUmodule module, const std::string& name) {
    CUfunction function;
    activate(device);
    CU(cuModuleGetFunction, &function, module, name.c_str());
    return function;
  });
  define(exports, "launch", [](Env, int device, CUstream stream, CUfunction function, Launch* launch) {
    void* arguments[std::size(launch->argumentOffsets)];
    for (uint32_t i = 0; i < launch->argumentCount; i++) {
      arguments[i] = reinterpret_cast<char*>(launch) + launch->argumentOffsets[i];
    }
    activate(device);
    CU(cuLaunchKernel, function, launch->grid[0], launch->grid[1], launch->grid[2], launch->block[0], launch->block[1],
       launch->block[2], launch->sharedBytes, stream, arguments, nullptr);
  });
}

}  // namespace cuda
