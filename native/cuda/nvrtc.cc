// Compiles CUDA C to a cubin. This needs no driver and no device.
#include <nvrtc.h>

#include <optional>

#include "cuda/driver.h"

namespace cuda {
namespace {

std::optional<Library> library;

void checkNvrtc(nvrtcResult status, const std::string& detail) {
  if (status == NVRTC_SUCCESS) return;
  throw binding::Failure("nvrtc", status,
                         CUPOLA_SYMBOL(library.value(), nvrtcGetErrorString)(status) + (": " + detail));
}

#define NVRTC(name, ...) checkNvrtc(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)

class Program {
 public:
  Program(const std::string& source, const std::string& name) {
    NVRTC(nvrtcCreateProgram, &handle_, source.c_str(), name.c_str(), 0, nullptr, nullptr);
  }
  Program(const Program&) = delete;
  ~Program() { destroy_(&handle_); }

  // Gives the cubin, and the symbol that each of `names` stands for in it.
  Napi::Object compile(Napi::Env env, const std::vector<std::string>& options, const std::vector<std::string>& names) {
    for (const std::string& name : names) NVRTC(nvrtcAddNameExpression, handle_, name.c_str());
    std::vector<const char*> words;
    for (const std::string& option : options) words.push_back(option.c_str());
    const auto status = CUPOLA_SYMBOL(library.value(), nvrtcCompileProgram)(handle_, int(words.size()), words.data());
    checkNvrtc(status, log());
    size_t size = 0;
    NVRTC(nvrtcGetCUBINSize, handle_, &size);
    auto cubin = Napi::Buffer<char>::New(env, size);
    NVRTC(nvrtcGetCUBIN, handle_, cubin.Data());
    std::vector<std::string> symbols;
    for (const std::string& name : names) {
      const char* symbol = nullptr;
      NVRTC(nvrtcGetLoweredName, handle_, name.c_str(), &symbol);
      symbols.push_back(symbol);
    }
    auto result = Napi::Object::New(env);
    result.Set("cubin", cubin);
    result.Set("symbols", binding::toJs(env, symbols));
    return result;
  }

 private:
  std::string log() {
    size_t size = 0;
    NVRTC(nvrtcGetProgramLogSize, handle_, &size);
    std::vector<char> text(size + 1);
    NVRTC(nvrtcGetProgramLog, handle_, text.data());
    return text.data();
  }

  decltype(nvrtcDestroyProgram)* destroy_ = CUPOLA_SYMBOL(library.value(), nvrtcDestroyProgram);
  nvrtcProgram handle_ = nullptr;
};

}  // namespace

void defineNvrtc(Napi::Object exports) {
  using binding::define;

  define(exports, "openNvrtc", [](Napi::Env, const std::string& path) {
    if (!library) library.emplace(path);
    int major = 0, minor = 0;
    NVRTC(nvrtcVersion, &major, &minor);
    return major * 1000 + minor * 10;
  });
  define(exports, "compile",
         [](Napi::Env env, const std::string& source, const std::string& name, const std::vector<std::string>& options,
            const std::vector<std::string>& names) { return Program(source, name).compile(env, options, names); });
}

}  // namespace cuda
