// V8 ends the process when its heap is full. This stops the running code instead.
#include <algorithm>
#include <string_view>

#include "common/binding.h"
#include "platform/system.h"
#include "process/bindings.h"
#include "process/engine.h"
#include "process/stop.h"

namespace {

using v8::debug::Coverage;
using v8::debug::CoverageMode;

// The allocation that met the limit must succeed, and one object can be this large.
constexpr size_t largestObject = size_t(2) << 30;

size_t ownLimit = 0;

size_t onNearLimit(void*, size_t limit, size_t initialLimit) {
  ownLimit = initialLimit;
  requestStop(true);
  return limit + largestObject;
}

// In Node 20, a list that outgrows V8's largest store is a RangeError in plain code and an abort in optimised code.
// A store grows by half, so once one of two thirds that size has been allocated, the optimiser is switched off.
namespace longList {

constexpr size_t lastStore = (size_t(1) << 30) / 3 * 2;

size_t bytesAfterCollection = 0;
bool isSuspected = false, isOptimiserOff = false;

size_t largeObjectBytes(v8::Isolate* isolate) {
  size_t total = 0;
  for (size_t index = 0; index < isolate->NumberOfHeapSpaces(); index++) {
    v8::HeapSpaceStatistics space;
    if (!isolate->GetHeapSpaceStatistics(&space, index)) continue;
    const std::string_view name = space.name;
    if (name == "large_object_space" || name == "new_large_object_space") total += space.used;
  }
  return total;
}

void look(v8::Isolate* isolate) { isSuspected |= largeObjectBytes(isolate) >= bytesAfterCollection + lastStore; }

// Counting calls for coverage is how V8 discards optimised code, and makes no more.
void setOptimiser(v8::Isolate* isolate, bool isOff) {
  if (isOff != isOptimiserOff)
    Coverage::SelectMode(isolate, isOff ? CoverageMode::kPreciseCount : CoverageMode::kBestEffort);
  isSuspected = isOptimiserOff = isOff;
}

void afterAllocation(v8::Isolate* isolate, void*) {
  look(isolate);
  setOptimiser(isolate, isSuspected);
}

// A large allocation sets off a collection first, and an interrupt is served straight after it.
void watch(v8::Isolate* isolate) {
  isolate->AddGCPrologueCallback([](v8::Isolate* isolate, v8::GCType, v8::GCCallbackFlags) { look(isolate); },
                                 v8::kGCTypeAll);
  isolate->AddGCEpilogueCallback(
      [](v8::Isolate* isolate, v8::GCType, v8::GCCallbackFlags) {
        bytesAfterCollection = largeObjectBytes(isolate);
        if (bytesAfterCollection > lastStore / 2) isolate->RequestInterrupt(afterAllocation, nullptr);
      },
      v8::kGCTypeAll);
}

}  // namespace longList
}  // namespace

void defineHeapGuard(Napi::Object exports) {
  using binding::define;

  define(exports, "guardHeap", [](Napi::Env env) {
    v8::Isolate* isolate = v8::Isolate::GetCurrent();
    isolate->AddNearHeapLimitCallback(onNearLimit, nullptr);
    if (Napi::VersionManagement::GetNodeVersion(env)->major < 22 && Coverage::SelectMode) longList::watch(isolate);
  });

  // The limit only falls, and not below the process's own.
  define(exports, "lowerHeapLimit", [](Napi::Env, size_t bytes) {
    v8::Isolate* isolate = v8::Isolate::GetCurrent();
    if (ownLimit == 0) return;
    isolate->RemoveNearHeapLimitCallback(onNearLimit, std::max(ownLimit, bytes));
    isolate->AddNearHeapLimitCallback(onNearLimit, nullptr);
  });

  define(exports, "compactHeap", [](Napi::Env) {
    v8::Isolate::GetCurrent()->LowMemoryNotification();
    platform::trimHeap();
  });

  define(exports, "resumeOptimiser", [](Napi::Env) { longList::setOptimiser(v8::Isolate::GetCurrent(), false); });
}
