// The addon that every machine builds: the memory pools and the CPU back end.
#include <napi.h>

void defineMemory(Napi::Object exports);
void defineCpu(Napi::Object exports);

static Napi::Object init(Napi::Env, Napi::Object exports) {
  defineMemory(exports);
  defineCpu(exports);
  return exports;
}

NODE_API_MODULE(cupola_core, init)
