// Contexts, memory, copies, modules and launches.
#include "cuda/driver.h"

#include <chrono>
#include <map>
#include <optional>
#include <thread>

#include "memory/allocator.h"

namespace cuda {
namespace {

std::optional<Library> library;

class DeviceAllocator : public memory::Allocator {
 public:
  explicit DeviceAllocator(int device) : device_(device) {}

  uintptr_t allocate(size_t bytes) override {
    activate(device_);
    CUdeviceptr address = 0;
    const CUresult status = CUPOLA_SYMBOL(driver(), cuMemAlloc)(&address, bytes);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return 0;
    check(status, "cuMemAlloc");
    return address;
  }

  void release(uintptr_t address, size_t) noexcept override {
    try {
      activate(device_);
      // Queued work may still use the segment, and cuMemFree does not promise to wait for it.
      CU(cuCtxSynchronize);
      CU(cuMemFree, address);
    } catch (const std::exception&) {
      // Only a broken context fails here, and its next use reports that.
    }
  }

 private:
  int device_;
};

// Spins at first, for latency, and then sleeps between polls.
bool waitFor(CUstream stream, double milliseconds) {
  const auto start = std::chrono::steady_clock::now();
  for (;;) {
    const CUresult status = CUPOLA_SYMBOL(driver(), cuStreamQuery)(stream);
    if (status != CUDA_ERROR_NOT_READY) return check(status, "cuStreamQuery"), true;
    const std::chrono::duration<double, std::milli> waited = std::chrono::steady_clock::now() - start;
    if (waited.count() > milliseconds) return false;
    if (waited.count() > 20) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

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

CUcontext activate(int device) {
  static thread_local std::map<int, CUcontext> contexts;
  CUcontext& context = contexts[device];
  if (!context) {
    CUdevice handle;
    CU(cuDeviceGet, &handle, device);
    CU(cuDevicePrimaryCtxRetain, &context, handle);
  }
  CU(cuCtxSetCurrent, context);
  return context;
}

void defineDriver(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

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

  define(exports, "createAllocator", [](Env, int device) -> memory::Allocator* { return new DeviceAllocator(device); });
  define(exports, "memoryInfo", [](Env, int device) {
    size_t free = 0, total = 0;
    activate(device);
    CU(cuMemGetInfo, &free, &total);
    return std::vector<size_t>{free, total};
  });

  // The driver stages pageable memory before it returns, so the source may be reused at once.
  define(exports, "upload", [](Env, int device, CUstream stream, CUdeviceptr to, const void* from, size_t bytes) {
    activate(device);
    CU(cuMemcpyHtoDAsync, to, from, bytes, stream);
  });
  define(exports, "download", [](Env, int device, CUstream stream, void* to, CUdeviceptr from, size_t bytes) {
    activate(device);
    CU(cuMemcpyDtoHAsync, to, from, bytes, stream);
    CU(cuStreamSynchronize, stream);
  });
  define(exports, "copyPeer", [](Env, int toDevice, CUdeviceptr to, int fromDevice, CUdeviceptr from, size_t bytes) {
    const CUcontext source = activate(fromDevice), target = activate(toDevice);
    CU(cuMemcpyPeer, to, target, from, source, bytes);
  });
  define(exports, "wait", [](Env, int device, CUstream stream, double milliseconds) {
    activate(device);
    return waitFor(stream, milliseconds);
  });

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
