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
#define FORWARD(name, ...) (standin::injectedFault(#name) ? NVRTC_ERROR_INTERNAL_ERROR : REAL(name)(__VA_ARGS__))

const char* nvrtcGetErrorString(nvrtcResult result) { return REAL(nvrtcGetErrorString)(result); }
nvrtcResult nvrtcVersion(int* major, int* minor) { return FORWARD(nvrtcVersion, major, minor); }
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return FORWARD(nvrtcGetProgramLog, program, log); }
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return FORWARD(nvrtcGetProgramLogSize, program, size);
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* name) {
  return FORWARD(nvrtcAddNameExpression, program, name);
}
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* name, const char** symbol) {
  return FORWARD(nvrtcGetLoweredName, program, name, symbol);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int headerCount,
                               const char* const* headers, const char* const* includeNames) {
  const nvrtcResult result = FORWARD(nvrtcCreateProgram, program, source, name, headerCount, headers, includeNames);
  if (result == NVRTC_SUCCESS) programs[*program] = {source, 0}, standin::countLive(1);
  return result;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  programs.erase(*program);
  const nvrtcResult result = FORWARD(nvrtcDestroyProgram, program);
  if (result == NVRTC_SUCCESS) standin::countLive(-1);
  return result;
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
  return FORWARD(nvrtcCompileProgram, program, optionCount, options);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  const nvrtcResult result = FORWARD(nvrtcGetCUBINSize, program, size);
  // For a virtual architecture there is no cubin.
  if (result == NVRTC_SUCCESS && *size > 0) *size += prefixBytes(program);
  return result;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  const Remembered& remembered = programs.at(program);
  standin::Image image{{}, remembered.architecture, remembered.source.size()};
  std::memcpy(image.magic, standin::imageMagic, sizeof image.magic);
  std::memcpy(cubin, &image, sizeof image);
  remembered.source.copy(cubin + sizeof image, image.sourceBytes);
  return FORWARD(nvrtcGetCUBIN, program, cubin + prefixBytes(program));
}
