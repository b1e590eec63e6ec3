// A device's properties, under the keys of cudaDeviceProp. None of these calls creates a context.
#include "cuda/driver.h"

namespace cuda {
namespace {

struct Property {
  const char* key;
  // Several attributes make a list.
  std::vector<CUdevice_attribute> attributes;
};

#define A(name) CU_DEVICE_ATTRIBUTE_##name
const Property properties[] = {
    {"major", {A(COMPUTE_CAPABILITY_MAJOR)}},
    {"minor", {A(COMPUTE_CAPABILITY_MINOR)}},
    {"multiProcessorCount", {A(MULTIPROCESSOR_COUNT)}},
    {"clockRate", {A(CLOCK_RATE)}},
    {"memoryClockRate", {A(MEMORY_CLOCK_RATE)}},
    {"memoryBusWidth", {A(GLOBAL_MEMORY_BUS_WIDTH)}},
    {"l2CacheSize", {A(L2_CACHE_SIZE)}},
    {"totalConstMem", {A(TOTAL_CONSTANT_MEMORY)}},
    {"sharedMemPerBlock", {A(MAX_SHARED_MEMORY_PER_BLOCK)}},
    {"sharedMemPerBlockOptin", {A(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)}},
    {"sharedMemPerMultiprocessor", {A(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)}},
    {"regsPerBlock", {A(MAX_REGISTERS_PER_BLOCK)}},
    {"regsPerMultiprocessor", {A(MAX_REGISTERS_PER_MULTIPROCESSOR)}},
    {"warpSize", {A(WARP_SIZE)}},
    {"maxThreadsPerBlock", {A(MAX_THREADS_PER_BLOCK)}},
    {"maxThreadsPerMultiProcessor", {A(MAX_THREADS_PER_MULTIPROCESSOR)}},
    {"maxBlocksPerMultiProcessor", {A(MAX_BLOCKS_PER_MULTIPROCESSOR)}},
    {"maxThreadsDim", {A(MAX_BLOCK_DIM_X), A(MAX_BLOCK_DIM_Y), A(MAX_BLOCK_DIM_Z)}},
    {"maxGridSize", {A(MAX_GRID_DIM_X), A(MAX_GRID_DIM_Y), A(MAX_GRID_DIM_Z)}},
    {"memPitch", {A(MAX_PITCH)}},
    {"textureAlignment", {A(TEXTURE_ALIGNMENT)}},
    {"kernelExecTimeoutEnabled", {A(KERNEL_EXEC_TIMEOUT)}},
    {"integrated", {A(INTEGRATED)}},
    {"canMapHostMemory", {A(CAN_MAP_HOST_MEMORY)}},
    {"computeMode", {A(COMPUTE_MODE)}},
    {"concurrentKernels", {A(CONCURRENT_KERNELS)}},
    {"ECCEnabled", {A(ECC_ENABLED)}},
    {"pciBusID", {A(PCI_BUS_ID)}},
    {"pciDeviceID", {A(PCI_DEVICE_ID)}},
    {"pciDomainID", {A(PCI_DOMAIN_ID)}},
    {"tccDriver", {A(TCC_DRIVER)}},
    {"asyncEngineCount", {A(ASYNC_ENGINE_COUNT)}},
    {"unifiedAddressing", {A(UNIFIED_ADDRESSING)}},
    {"streamPrioritiesSupported", {A(STREAM_PRIORITIES_SUPPORTED)}},
    {"managedMemory", {A(MANAGED_MEMORY)}},
    {"concurrentManagedAccess", {A(CONCURRENT_MANAGED_ACCESS)}},
    {"pageableMemoryAccess", {A(PAGEABLE_MEMORY_ACCESS)}},
    {"isMultiGpuBoard", {A(MULTI_GPU_BOARD)}},
    {"singleToDoublePrecisionPerfRatio", {A(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)}},
    {"cooperativeLaunch", {A(COOPERATIVE_LAUNCH)}},
};

}  // namespace

void defineProperties(Napi::Object exports) {
  binding::define(exports, "deviceProperties", [](Napi::Env env, int ordinal) {
    const CUdevice device = deviceAt(ordinal);
    char name[256] = "";
    size_t total = 0;
    CU(cuDeviceGetName, name, sizeof name - 1, device);
    CU(cuDeviceTotalMem, &total, device);
    auto result = Napi::Object::New(env);
    result.Set("name", name);
    result.Set("totalGlobalMem", double(total));
    for (const Property& property : properties) {
      std::vector<int> values(property.attributes.size());
      for (size_t i = 0; i < values.size(); i++) CU(cuDeviceGetAttribute, &values[i], property.attributes[i], device);
      result.Set(property.key, values.size() == 1 ? binding::toJs(env, values[0]) : binding::toJs(env, values));
    }
    return result;
  });
  binding::define(exports, "deviceAttribute", [](Napi::Env, int device, CUdevice_attribute attribute) {
    int value = 0;
    CU(cuDeviceGetAttribute, &value, attribute, deviceAt(device));
    return value;
  });
  binding::define(exports, "pciBusId", [](Napi::Env, int device) {
    char id[32] = "";
    CU(cuDeviceGetPCIBusId, id, sizeof id - 1, deviceAt(device));
    return std::string(id);
  });
  binding::define(exports, "canAccessPeer", [](Napi::Env, int device, int peer) {
    int can = 0;
    CU(cuDeviceCanAccessPeer, &can, deviceAt(device), deviceAt(peer));
    return can != 0;
  });
}

}  // namespace cuda
