// Modules and launches. A function is its module's source, compiled for the CUDA C runner.
#include <cstdlib>
#include <cstring>
#include <vector>

#include "cpu/runner/runner.h"
#include "standin.h"

using namespace standin;

struct CUmod_st {
  CUctx_st* context;
  std::string source;
};

struct CUfunc_st {
  CUctx_st* context;
  std::string name;
  const runner::Entry* entry;
};

static runner::Toolchain toolchain() {
  const char *compiler = std::getenv("CXX"), *native = std::getenv("STANDIN_NATIVE_DIR"),
             *cache = std::getenv("CUPOLA_CACHE_DIR");
  require(native && cache, CUDA_ERROR_INVALID_VALUE, "run this through `npm run standin`");
  return {compiler ? compiler : "c++",
          native,
          std::string(cache) + "/runner",
          {"-O1", "-ffp-contract=off", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"}};
}

CUresult cuModuleLoadData(CUmodule* module, const void* data) {
  ENTRY({
    Image image;
    std::memcpy(&image, data, sizeof image);
    require(std::memcmp(image.magic, imageMagic, sizeof imageMagic) == 0, CUDA_ERROR_INVALID_IMAGE,
            "the image did not come from the stand-in's NVRTC");
    require(image.architecture == 90, CUDA_ERROR_NO_BINARY_FOR_GPU, "the cubin is not for sm_90");
    *module = new CUmod_st{&current(), {static_cast<const char*>(data) + sizeof image, image.sourceBytes}};
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTRY({
    require(module->context == &current(), CUDA_ERROR_INVALID_HANDLE, "the module belongs to another context");
    try {
      *function = new CUfunc_st{module->context, name, &runner::compile(toolchain(), module->source, name)};
    } catch (const std::exception& error) {
      throw Refusal{CUDA_ERROR_NOT_FOUND, error.what()};
    }
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** parameters,
                        void** extra) {
  ENTRY({
    require(function->context == &current(), CUDA_ERROR_INVALID_HANDLE, "the function belongs to another context");
    const auto within = [](size_t n, size_t limit) { return n >= 1 && n <= limit; };
    require(within(gridX, 2147483647) && within(gridY, 65535) && within(gridZ, 65535), CUDA_ERROR_INVALID_VALUE,
            "the grid is empty or too large");
    require(within(size_t(blockX) * blockY * blockZ, 1024) && blockZ <= 64, CUDA_ERROR_INVALID_VALUE,
            "the block is empty or too large");
    require(sharedBytes <= 48 << 10, CUDA_ERROR_INVALID_VALUE, "too much shared memory");
    require(!extra, CUDA_ERROR_INVALID_VALUE, "the stand-in takes arguments only through kernelParams");

    // The driver copies the arguments during the call.
    const runner::Entry& entry = *function->entry;
    std::vector<std::vector<char>> copies;
    for (int i = 0; i < entry.argumentCount; i++) {
      const auto* first = static_cast<const char*>(parameters[i]);
      copies.emplace_back(first, first + entry.argumentSizes[i]);
    }
    enqueue(stream, [=, &entry]() mutable {
      std::vector<void*> arguments;
      for (auto& copy : copies) arguments.push_back(copy.data());
      try {
        withMemory(
            *function->context,
            [&] { runner::run(entry, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, arguments.data()); },
            [&] { return function->name + ", at or before " + runner::describePosition(*entry.context()); });
      } catch (const runner::Divergence& error) {
        throw Refusal{CUDA_ERROR_LAUNCH_FAILED, function->name + ": " + error.what()};
      }
    });
  });
}
