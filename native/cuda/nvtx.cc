// NVTX marks and ranges, which a profiler shows on its timeline. A toolkit may lack the headers.
#include "cuda/driver.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

namespace cuda {

void defineNvtx(Napi::Object exports) {
  // A negative colour is none.
  binding::define(exports, "nvtxAnnotate", [](Napi::Env, bool opensRange, const std::string& message, int64_t argb) {
    nvtxEventAttributes_t attributes = {};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.colorType = argb < 0 ? NVTX_COLOR_UNKNOWN : NVTX_COLOR_ARGB;
    attributes.color = argb < 0 ? 0 : uint32_t(argb);
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = message.c_str();
    if (opensRange) nvtxRangePushEx(&attributes);
    else nvtxMarkEx(&attributes);
  });
  binding::define(exports, "nvtxPop", [](Napi::Env) { nvtxRangePop(); });
}

}  // namespace cuda
#else
void cuda::defineNvtx(Napi::Object) {}
#endif
