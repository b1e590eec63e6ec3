// The variables of a loaded module, and the attributes of its functions.
#include "cuda/modules.h"

#include "cuda/driver.h"

void cuda::defineModules(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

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
