// Copies. Each is put off like any other work, and reads or writes pinned memory only when it runs.
#include <cstring>
#include <vector>

#include "standin.h"

using namespace standin;

namespace {

void requireRange(const CUctx_st& context, CUdeviceptr address, size_t bytes) {
  require(owns(context, address, bytes), CUDA_ERROR_INVALID_VALUE,
          "the range is not within one allocation of this context");
}

// Returns whether the host's side of a copy is pinned.
bool checkHostSide(const void* address, size_t bytes, CUstream stream) {
  if (isPinned(address, bytes)) return true;
  require(!isPinned(address, 1), CUDA_ERROR_INVALID_VALUE, "the range runs past a pinned allocation");
  require(!isCapturing(stream), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a copy of pageable memory cannot be captured");
  return false;
}

void copy(const CUctx_st& context, void* to, const void* from, size_t bytes) {
  withMemory(context, [&] { std::memcpy(to, from, bytes); }, [] { return "a copy"; });
}

}  // namespace

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  ENTRY({
    CUctx_st& context = current();
    requireRange(context, to, bytes);
    if (checkHostSide(from, bytes, stream)) {
      return enqueue(stream, [=, &context] { copy(context, pointer(to), from, bytes); });
    }
    const auto* first = static_cast<const char*>(from);
    enqueue(stream, [&context, to, staged = std::vector<char>(first, first + bytes)] {
      copy(context, pointer(to), staged.data(), staged.size());
    });
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTRY({
    CUctx_st& context = current();
    requireRange(context, from, bytes);
    checkHostSide(to, bytes, stream);
    enqueue(stream, [=, &context] { copy(context, to, pointer(from), bytes); });
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTRY({
    CUctx_st& context = current();
    for (const CUdeviceptr address : {to, from}) requireRange(context, address, bytes);
    enqueue(stream, [=, &context] { copy(context, pointer(to), pointer(from), bytes); });
  });
}

// Ordered with its own stream alone.
CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext target, CUdeviceptr from, CUcontext source, size_t bytes,
                           CUstream stream) {
  ENTRY({
    requireRange(*target, to, bytes);
    requireRange(*source, from, bytes);
    enqueue(stream, [=] {
      std::vector<char> staged(bytes);
      copy(*source, staged.data(), pointer(from), bytes);
      copy(*target, pointer(to), staged.data(), bytes);
    });
  });
}
