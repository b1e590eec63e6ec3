// Forwards to the real NVRTC, and puts the source in front of each cubin for the stand-in driver.
#include <nvrtc.h>

#include <cstdlib>
#include <cstring>
#include <map>

#include "common/library.h"
#include "standin.h"

namespace {

const Library& real() {
  static const Library library = [] {
    const char* folder = std::getenv("STANDIN_REAL_CUDA_LIB");
    if (!folder) throw std::runtime_error("run this through `npm run standin`");
    Library(std::string(folder) + "/libnvrtc-builtins.so.13.0");
    return Library(std::string(folder) + "/libnvrtc.so.13");
  }();
  return library;
}

struct Remembered {
  std::string source;
  int architecture;
};
std::map<nvrtcProgram, Remembered> programs;

size_t prefixBytes(nvrtcProgram program) { return sizeof(standin::Image) + programs.at(program).source.size(); }

}  // namespace

#define REAL(name) CUPOLA_SYMBOL(real(), name)

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return REAL(nvrtcGetProgramLog)(program, log); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return REAL(nvrtcGetProgramLogSize)(program, size);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* name) {
  return REAL(nvrtcAddNameExpression)(program, name);
}
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* name, const char** symbol) {
  return REAL(nvrtcGetLoweredName)(program, name, symbol);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int headerCount,
                               const char* const* headers, const char* const* includeNames) {
  const nvrtcResult result = REAL(nvrtcCreateProgram)(program, source, name, headerCount, headers, includeNames);
  if (result == NVRTC_SUCCESS) programs[*program] = {source, 0};
  return result;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  programs.erase(*program);
  return REAL(nvrtcDestroyProgram)(program);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int optionCount, const char* const* options) {
  // The options that shape the source go in front of it, a comment each.
  std::string comments;
  for (int i = 0; i < optionCount; i++) {
    for (const char* start : {"-D", "-U", "-I", "--std=c++20"}) {
      if (std::strstr(options[i], start) == options[i]) comments += "//option " + std::string(options[i]) + "\n";
    }
    if (const char* target = std::strstr(options[i], "=sm_")) programs.at(program).architecture = std::atoi(target + 4);
  }
  if (!comments.empty()) programs.at(program).source.insert(0, comments + "#line 1\n");
  return REAL(nvrtcCompileProgram)(program, optionCount, options);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  const nvrtcResult result = REAL(nvrtcGetCUBINSize)(program, size);
  *size += prefixBytes(program);
  return result;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  const Remembered& remembered = programs.at(program);
  standin::Image image{{}, remembered.architecture, remembered.source.size()};
  std::memcpy(image.magic, standin::imageMagic, sizeof image.magic);
  std::memcpy(cubin, &image, sizeof image);
  remembered.source.copy(cubin + sizeof image, image.sourceBytes);
  return REAL(nvrtcGetCUBIN)(program, cubin + prefixBytes(program));
}
