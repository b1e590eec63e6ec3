// The addon that every machine builds: the memory pools and the CPU back end.
#include "cpu/bindings.h"
#include "cpu/runner/bindings.h"
#include "exchange/bindings.h"
#include "process/bindings.h"

static Napi::Object init(Napi::Env, Napi::Object exports) {
  defineMemory(exports);
  definePipes(exports);
  defineStop(exports);
  defineHeapGuard(exports);
  defineCpu(exports);
  defineRunner(exports);
  defineScan(exports);
  defineScatter(exports);
  defineSort(exports);
  defineCount(exports);
  defineLapack(exports);
  defineFft(exports);
  defineRandom(exports);
  defineSparse(exports);
  defineSparseLu(exports);
  defineLibraryLoops(exports);
  defineDlpack(exports);
  defineMpi(exports);
  defineSharedMemory(exports);
  return exports;
}

NODE_API_MODULE(cupola_core, init)
