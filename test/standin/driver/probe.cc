// Uses the driver API rightly or with one named mistake, and prints what the stand-in makes of it.
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

static const char* source = R"(
extern "C" __global__ void fill(int* out, int early) {
  if (threadIdx.x < early) return;
  __syncthreads();
  out[threadIdx.x] = __shfl_xor_sync(0xffffffffu, int(threadIdx.x), 1);
})";

static void expect(CUresult status) {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  cuGetErrorName(status, &name);
  std::printf("%s\n", name);
  std::exit(0);
}

static std::vector<char> compile() {
  nvrtcProgram program;
  const char* options[] = {"--gpu-architecture=sm_90"};
  size_t size = 0;
  nvrtcCreateProgram(&program, source, "probe.cu", 0, nullptr, nullptr);
  nvrtcCompileProgram(program, 1, options);
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  return cubin;
}

int main(int, char** argv) {
  const std::string mistake = argv[1];
  CUcontext contexts[2];
  CUdeviceptr memory, foreign;
  CUmodule module;
  CUfunction fill;
  expect(cuInit(0));
  for (int i = 0; i < 2; i++) expect(cuDevicePrimaryCtxRetain(&contexts[i], i));
  if (mistake != "no-context") expect(cuCtxSetCurrent(contexts[1]));
  expect(cuMemAlloc(&foreign, 128));
  expect(cuCtxSetCurrent(contexts[0]));
  expect(cuMemAlloc(&memory, 128));
  expect(cuModuleLoadData(&module, compile().data()));
  expect(cuModuleGetFunction(&fill, module, "fill"));

  if (mistake == "host-read") return *reinterpret_cast<volatile int*>(memory);
  if (mistake == "leading-dimension") {
    cublasHandle_t handle;
    const float one = 1;
    auto* matrix = reinterpret_cast<float*>(memory);
    cublasCreate(&handle);
    std::puts(cublasGetStatusName(cublasGemmStridedBatchedEx(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, matrix, CUDA_R_32F, 1, 0, matrix, CUDA_R_32F, 2, 0, &one,
        matrix + 4, CUDA_R_32F, 2, 0, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT)));
    return 0;
  }
  if (mistake == "wrong-context") expect(cuCtxSetCurrent(contexts[1]));

  CUdeviceptr target = mistake == "foreign-memory" ? foreign
                       : mistake == "overrun"      ? memory + 4
                       : mistake == "far-overrun"  ? memory + 256
                       : mistake == "underrun"     ? memory - 4
                       : mistake == "misaligned"   ? memory + 1
                                                   : memory;
  int early = mistake == "divergent-barrier";
  void* arguments[] = {&target, &early};
  if (mistake != "new-memory") {
    expect(cuLaunchKernel(fill, 1, mistake == "grid-limit" ? 65536 : 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  }
  if (mistake.rfind("capture", 0) == 0) {
    CUstream stream;
    expect(cuStreamCreateWithPriority(&stream, CU_STREAM_DEFAULT, 0));
    expect(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    expect(mistake == "capture-allocation" ? cuMemAlloc(&foreign, 128)
           : mistake == "capture-wait"     ? cuCtxSynchronize()
           : mistake == "capture-pageable" ? cuMemcpyHtoDAsync(memory, &early, sizeof early, stream)
                                           : cuMemcpyHtoDAsync(memory, &early, sizeof early, nullptr));
  }
  int host[32] = {-1, -1};
  expect(cuMemcpyDtoHAsync(host, memory, sizeof host, nullptr));
  if (mistake == "early-free") expect(cuMemFree(memory));
  if (mistake == "sticky") {
    target = foreign;
    expect(cuLaunchKernel(fill, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
    cuStreamSynchronize(nullptr);
    expect(cuMemAlloc(&memory, 128));
  }
  if (mistake != "no-synchronise") expect(cuStreamSynchronize(nullptr));
  std::printf("%x %x\n", host[0], host[1]);
}
