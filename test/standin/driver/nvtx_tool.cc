// Stands in for a profiler: NVTX loads it from NVTX_INJECTION64_PATH, and it prints each mark and range.
#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

static int print(const char* kind, const nvtxEventAttributes_t* event) {
  std::fprintf(stderr, "%s %s %08x\n", kind, event->message.ascii, event->color);
  return 0;
}

static void mark(const nvtxEventAttributes_t* event) { print("mark", event); }
static int push(const nvtxEventAttributes_t* event) { return print("push", event); }
static int pop() { return std::fputs("pop\n", stderr), 0; }

template <class Function>
static void install(NvtxFunctionPointer* slot, Function* function) {
  *slot = reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void*>(function));
}

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exportTable) {
  NvtxFunctionTable table;
  unsigned size;
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(exportTable(NVTX_ETID_CALLBACKS));
  if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size)) return 0;
  install(table[NVTX_CBID_CORE_MarkEx], mark);
  install(table[NVTX_CBID_CORE_RangePushEx], push);
  install(table[NVTX_CBID_CORE_RangePop], pop);
  return 1;
}
#endif
