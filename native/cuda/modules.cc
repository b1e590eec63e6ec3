// Modules, with their variables and functions, and launches.
#include "cuda/driver.h"

namespace {

// The layout that kernel/cp/backend/cuda/launch.ts writes.
struct Launch {
  uint32_t grid[3], block[3], sharedBytes, argumentCount;
  uint32_t argumentOffsets[256];
};

}  // namespace

void cuda::defineModules(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

  define(exports, "loadModule", [](Env, int device, Napi::Value cubin) {
    CUmodule module;
    activate(device);
    CU(cuModuleLoadData, &module, binding::dataOf(cubin));
    return module;
  });
  define(exports, "unloadModule", [](Env, int device, CUmodule module) {
    activate(device);
    CU(cuModuleUnload, module);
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
  define(exports, "getGlobal", [](Env, int device, CUmodule module, const std::string& name) {
    CUdeviceptr address = 0;
    size_t bytes = 0;
    activate(device);
    CU(cuModuleGetGlobal, &address, &bytes, module, name.c_str());
    return std::vector<size_t>{address, bytes};
  });
  define(exports, "functionAttribute", [](Env, int device, CUfunction function, int attribute) {
    int value = 0;
    activate(device);
    CU(cuFuncGetAttribute, &value, CUfunction_attribute(attribute), function);
    return value;
  });
  define(exports, "setFunctionAttribute", [](Env, int device, CUfunction function, int attribute, int value) {
    activate(device);
    CU(cuFuncSetAttribute, function, CUfunction_attribute(attribute), value);
  });
}
