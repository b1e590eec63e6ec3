// The CUDA driver, opened at run time, and the one place where its status codes are checked.
#pragma once

#include <cuda.h>

#include "common/binding.h"
#include "common/library.h"

namespace cuda {

const Library& driver();
void check(CUresult status, const char* call);

CUdevice deviceAt(int ordinal);
// Makes the device's primary context current on this thread, creating it at first use.
CUcontext activate(int device);
// Whether this thread is capturing a graph, when nothing may wait for a device.
bool isCapturing();
// Waits for work that uses host memory which the caller is about to free, and leaves none queued even if it throws.
void finishWithHostMemory(CUstream stream);

void defineDriver(Napi::Object exports);
void defineMemory(Napi::Object exports);
void defineStreams(Napi::Object exports);
void defineNvtx(Napi::Object exports);
void defineProperties(Napi::Object exports);
void defineNvrtc(Napi::Object exports);
void defineCublas(Napi::Object exports);
void defineCusolver(Napi::Object exports);
void defineCufft(Napi::Object exports);
void defineCusparse(Napi::Object exports);

}  // namespace cuda

#define CU(name, ...) cuda::check(CUPOLA_SYMBOL(cuda::driver(), name)(__VA_ARGS__), #name)
