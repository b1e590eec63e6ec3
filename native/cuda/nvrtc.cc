// Compiles CUDA C to a cubin, or for a virtual architecture to PTX. This needs no driver and no device.
#include <nvrtc.h>

#include <optional>

#include "cuda/driver.h"

namespace cuda {
namespace {

std::optional<Library> library;

void checkNvrtc(nvrtcResult status, const std::string& call, const std::string& log = "") {
  if (status == NVRTC_SUCCESS) return;
  const char* name = CUPOLA_SYMBOL(library.value(), nvrtcGetErrorString)(status);
  throw binding::Failure("nvrtc", status, call + ": " + name + (log.empty() ? "" : ": " + log));
}

// The fault lies with the source or its options, not with NVRTC.
[[noreturn]] void reject(const std::string& why) { throw binding::Failure("source", 0, why); }

#define NVRTC(name, ...) checkNvrtc(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)

class Program {
 public:
  Program(const std::string& source, const std::string& name) {
    NVRTC(nvrtcCreateProgram, &handle_, source.c_str(), name.c_str(), 0, nullptr, nullptr);
  }
  Program(const Program&) = delete;
  ~Program() { destroy_(&handle_); }

  // Gives the image, and the symbol that each of `names` stands for in it.
  Napi::Object compile(Napi::Env env, const std::vector<std::string>& options, const std::vector<std::string>& names) {
    for (const std::string& name : names) NVRTC(nvrtcAddNameExpression, handle_, name.c_str());
    std::vector<const char*> words;
    for (const std::string& option : options) words.push_back(option.c_str());
    const auto status = CUPOLA_SYMBOL(library.value(), nvrtcCompileProgram)(handle_, int(words.size()), words.data());
    if (status == NVRTC_ERROR_COMPILATION || status == NVRTC_ERROR_INVALID_OPTION) reject(log());
    if (status != NVRTC_SUCCESS) checkNvrtc(status, "nvrtcCompileProgram", log());
    const Napi::Buffer<char> cubin = image(env);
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
  Napi::Buffer<char> image(Napi::Env env) {
    size_t size = 0;
    NVRTC(nvrtcGetCUBINSize, handle_, &size);
    const bool isPtx = size == 0;
    if (isPtx) NVRTC(nvrtcGetPTXSize, handle_, &size);
    if (size <= 1) reject("its options give no machine code; leave out -dlto");
    auto bytes = Napi::Buffer<char>::New(env, size);
    if (isPtx) NVRTC(nvrtcGetPTX, handle_, bytes.Data());
    else NVRTC(nvrtcGetCUBIN, handle_, bytes.Data());
    return bytes;
  }

  // It explains a failure, which one of its own must not hide.
  std::string log() {
    size_t size = 0;
    const bool hasSize = CUPOLA_SYMBOL(library.value(), nvrtcGetProgramLogSize)(handle_, &size) == NVRTC_SUCCESS;
    std::vector<char> text(hasSize ? size + 1 : 0);
    const bool hasText =
        hasSize && CUPOLA_SYMBOL(library.value(), nvrtcGetProgramLog)(handle_, text.data()) == NVRTC_SUCCESS;
    return hasText ? text.data() : "NVRTC's log could not be read";
  }

  decltype(nvrtcDestroyProgram)* destroy_ = CUPOLA_SYMBOL(library.value(), nvrtcDestroyProgram);
  nvrtcProgram handle_ = nullptr;
};

}  // namespace

void defineNvrtc(Napi::Object exports) {
  using binding::define;

  define(exports, "openNvrtc", [](Napi::Env, const std::string& path) {
    openOnce(library, path);
    int major = 0, minor = 0;
    NVRTC(nvrtcVersion, &major, &minor);
    return major * 1000 + minor * 10;
  });
  define(exports, "supportedArchitectures", [](Napi::Env) {
    int count = 0;
    NVRTC(nvrtcGetNumSupportedArchs, &count);
    std::vector<int> architectures(count);
    NVRTC(nvrtcGetSupportedArchs, architectures.data());
    return architectures;
  });
  define(exports, "compile",
         [](Napi::Env env, const std::string& source, const std::string& name, const std::vector<std::string>& options,
            const std::vector<std::string>& names) { return Program(source, name).compile(env, options, names); });
}

}  // namespace cuda
