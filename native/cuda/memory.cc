// Device memory, page-locked host memory, and the copies between them.
#include "cuda/driver.h"
#include "memory/allocator.h"

namespace cuda {
namespace {

class DriverAllocator : public memory::Allocator {
 public:
  DriverAllocator(int device, bool isPinned) : device_(device), isPinned_(isPinned) {}

  uintptr_t allocate(size_t bytes) override {
    freeReleased();
    activate(device_);
    CUdeviceptr onDevice = 0;
    void* onHost = nullptr;
    const CUresult status = isPinned_
                                ? CUPOLA_SYMBOL(driver(), cuMemHostAlloc)(&onHost, bytes, CU_MEMHOSTALLOC_PORTABLE)
                                : CUPOLA_SYMBOL(driver(), cuMemAlloc)(&onDevice, bytes);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return 0;
    check(status, isPinned_ ? "cuMemHostAlloc" : "cuMemAlloc");
    return isPinned_ ? reinterpret_cast<uintptr_t>(onHost) : onDevice;
  }

  void release(uintptr_t address, size_t) noexcept override {
    released_.push_back(address);
    freeReleased();
  }

 private:
  void freeReleased() noexcept {
    if (released_.empty() || isCapturing()) return;
    try {
      activate(device_);
      // Queued work may still use a segment, and cuMemFree does not promise to wait for it.
      if (!isPinned_) CU(cuCtxSynchronize);
      for (; !released_.empty(); released_.pop_back()) {
        if (isPinned_) CU(cuMemFreeHost, reinterpret_cast<void*>(released_.back()));
        else CU(cuMemFree, released_.back());
      }
    } catch (const std::exception&) {
      // The next call tries again. A broken context reports itself at its next use.
    }
  }

  int device_;
  bool isPinned_;
  std::vector<uintptr_t> released_;
};

}  // namespace

void* borrowOn(int device, Napi::Function borrow, size_t bytes) {
  void* const address = binding::fromJs<void*>(borrow({binding::toJs(borrow.Env(), bytes)}));
  // The pool may have collected garbage, and freeing another device's makes that one current.
  activate(device);
  return address;
}

void finishWithHostMemory(CUstream stream) {
  const CUresult status = CUPOLA_SYMBOL(driver(), cuStreamSynchronize)(stream);
  if (status != CUDA_SUCCESS) CUPOLA_SYMBOL(driver(), cuCtxSynchronize)();
  check(status, "cuStreamSynchronize");
}

void defineMemory(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

  define(exports, "createAllocator",
         [](Env, int device, bool isPinned) -> memory::Allocator* { return new DriverAllocator(device, isPinned); });
  define(exports, "memoryInfo", [](Env, int device) {
    size_t free = 0, total = 0;
    activate(device);
    CU(cuMemGetInfo, &free, &total);
    return std::vector<size_t>{free, total};
  });

  // The memory is never given back.
  define(exports, "allocatePinned", [](Env, int device, size_t bytes) {
    void* address = nullptr;
    activate(device);
    CU(cuMemHostAlloc, &address, bytes, CU_MEMHOSTALLOC_PORTABLE);
    return address;
  });
  define(exports, "isPageable", [](Env, int device, CUdeviceptr address) {
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* value = &type;
    activate(device);
    CU(cuPointerGetAttributes, 1, &attribute, &value, address);
    return type == 0;
  });

  // The IPC handle of the allocation that holds an address, and the address's offset in it.
  define(exports, "exportMemory", [](Env env, int device, CUdeviceptr address) {
    CUdeviceptr base = 0;
    CUipcMemHandle handle;
    activate(device);
    CU(cuMemGetAddressRange, &base, nullptr, address);
    CU(cuIpcGetMemHandle, &handle, base);
    auto result = Napi::Object::New(env);
    result.Set("handle", Napi::Buffer<char>::Copy(env, handle.reserved, sizeof handle.reserved));
    result.Set("offset", double(address - base));
    return result;
  });

  // The driver stages pageable memory before it returns, so such a source may be reused at once.
  define(exports, "upload", [](Env, int device, CUstream stream, CUdeviceptr to, const void* from, size_t bytes) {
    activate(device);
    CU(cuMemcpyHtoDAsync, to, from, bytes, stream);
  });
  define(exports, "download",
         [](Env, int device, CUstream stream, void* to, CUdeviceptr from, size_t bytes, bool waits) {
           activate(device);
           CU(cuMemcpyDtoHAsync, to, from, bytes, stream);
           if (waits) finishWithHostMemory(stream);
         });
  define(exports, "copyPeer",
         [](Env, int toDevice, CUstream stream, CUdeviceptr to, int fromDevice, CUdeviceptr from, size_t bytes) {
           const CUcontext source = activate(fromDevice), target = activate(toDevice);
           CU(cuMemcpyPeerAsync, to, target, from, source, bytes, stream);
         });
  define(exports, "enablePeerAccess", [](Env, int device, int peer) {
    const CUcontext other = activate(peer);
    activate(device);
    CU(cuCtxEnablePeerAccess, other, 0);
  });
}

}  // namespace cuda
