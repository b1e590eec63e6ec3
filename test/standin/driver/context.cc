// Initialisation, contexts and errors.
#include <cstdio>
#include <map>
#include <utility>
#include <vector>

#include "standin.h"

namespace standin {
namespace {

bool initialised = false;
CUctx_st contexts[deviceCount] = {{0}, {1}};
thread_local CUctx_st* active = nullptr;
thread_local std::vector<CUctx_st*> beneathActive;

#define NAMED(status, text)   \
  {                           \
    status, { #status, text } \
  }
const std::map<CUresult, std::pair<const char*, const char*>> errors = {
    NAMED(CUDA_SUCCESS, "no error"),
    NAMED(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    NAMED(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    NAMED(CUDA_ERROR_NOT_INITIALIZED, "initialization error"),
    NAMED(CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"),
    NAMED(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    NAMED(CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"),
    NAMED(CUDA_ERROR_INVALID_CONTEXT, "invalid device context"),
    NAMED(CUDA_ERROR_MAP_FAILED, "mapping of buffer object failed"),
    NAMED(CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"),
    NAMED(CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"),
    NAMED(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    NAMED(CUDA_ERROR_NOT_READY, "device not ready"),
    NAMED(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    NAMED(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    NAMED(CUDA_ERROR_ILLEGAL_STATE, "the operation cannot be performed in the present state"),
    NAMED(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "peer access is already enabled"),
    NAMED(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "operation not permitted when stream is capturing"),
    NAMED(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "operation failed due to a previous error during capture"),
    NAMED(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "the legacy stream would depend on a capturing blocking stream"),
    NAMED(CUDA_ERROR_ASSERT, "device-side assert triggered"),
    NAMED(CUDA_ERROR_UNKNOWN, "unknown error"),
    NAMED(CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"),
};

bool isRetained(CUcontext context) {
  return context >= contexts && context < contexts + deviceCount && context->retained;
}

}  // namespace

CUresult entry(const char* name, const std::function<void()>& body) {
  try {
    require(initialised, CUDA_ERROR_NOT_INITIALIZED, "cuInit has not been called");
    if (const CUresult status = injectedFault(name)) return status;
    body();
    return CUDA_SUCCESS;
  } catch (const Refusal& refusal) {
    if (!refusal.reason.empty()) std::fprintf(stderr, "stand-in: %s: %s\n", name, refusal.reason.c_str());
    return refusal.status;
  }
}

void requireDevice(CUdevice device) {
  require(device >= 0 && device < deviceCount, CUDA_ERROR_INVALID_DEVICE, "no such device");
}

CUctx_st& current() {
  require(active, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  require(active->sticky == CUDA_SUCCESS, active->sticky, "");
  return *active;
}

}  // namespace standin

using namespace standin;

CUresult cuInit(unsigned flags) {
  if (flags) return CUDA_ERROR_INVALID_VALUE;
  if (const CUresult status = injectedFault(__func__)) return status;
  const auto status = CUresult(setting("STANDIN_INIT_STATUS", CUDA_SUCCESS));
  initialised = status == CUDA_SUCCESS;
  return status;
}

CUresult cuDriverGetVersion(int* version) {
  if (const CUresult status = injectedFault(__func__)) return status;
  *version = setting("STANDIN_DRIVER_VERSION", CUDA_VERSION);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult status, const char** name) {
  *name = errors.count(status) ? errors.at(status).first : nullptr;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char** text) {
  *text = errors.count(status) ? errors.at(status).second : nullptr;
  return *text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  spoil(context);
  ENTRY({
    requireDevice(device);
    if (setting("STANDIN_TRACE", 0)) std::fprintf(stderr, "stand-in: context on device %d\n", device);
    *context = &contexts[device];
    (*context)->retained++;
    countLive(1);
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  ENTRY({
    require(!context || isRetained(context), CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    active = context;
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  ENTRY({
    require(isRetained(context), CUDA_ERROR_INVALID_CONTEXT, "the context is not retained");
    beneathActive.push_back(std::exchange(active, context));
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  ENTRY({
    require(active, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (context) *context = active;
    active = beneathActive.empty() ? nullptr : beneathActive.back();
    if (!beneathActive.empty()) beneathActive.pop_back();
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  ENTRY({
    require(!flags, CUDA_ERROR_INVALID_VALUE, "the flags must be 0");
    require(peer == &contexts[1 - current().device] && peer->retained, CUDA_ERROR_INVALID_CONTEXT, "not a peer");
    require(!current().reachesPeer, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, "");
    current().reachesPeer = true;
  });
}

// The real NVRTC asks a loaded driver for private tables, to use its compile cache.
CUresult cuGetExportTable(const void** table, const CUuuid*) {
  *table = nullptr;
  return CUDA_ERROR_INVALID_VALUE;
}
