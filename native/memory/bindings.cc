// The pools, and the bridges between raw addresses and typed arrays.
#include <cmath>
#include <cstring>
#include <memory>

#include "common/binding.h"
#include "memory/host_allocator.h"
#include "memory/leases.h"
#include "memory/work_area.h"
#include "platform/system.h"

void defineMemory(Napi::Object exports) {
  using binding::define;
  using namespace memory;

  struct State {
    explicit State(napi_env env) : leases(env) {}
    HostAllocator host;
    // What the pools in host memory may still reserve before JavaScript looks at the machine again.
    double hostAllowance = 0;
    // The main thread's device memory goes with the context, which saves waiting for the device.
    bool isWorker = false;
    Leases leases;
    std::vector<std::unique_ptr<Pool>> hostPools, devicePools;
  };
  auto* state = new State(exports.Env());
  // A worker thread gives its memory back when it ends, even in the middle of a limited call.
  exports.Env().AddCleanupHook([state] {
    allowForWork(INFINITY);
    state->leases.closeAll();
    for (const auto& pool : state->hostPools) pool->trim();
    if (state->isWorker) {
      for (const auto& pool : state->devicePools) pool->trim();
    }
    delete state;
  });

  define(exports, "markAsWorker", [state](Napi::Env) { state->isWorker = true; });
  define(exports, "createPool",
         [state](Napi::Env, Allocator* allocator, Napi::Value counters, bool exact, bool isOnHost) {
           // The pool writes to its counters for as long as the environment lives.
           Napi::Persistent(counters.As<Napi::Object>()).SuppressDestruct();
           auto& pools = allocator ? state->devicePools : state->hostPools;
           pools.push_back(std::make_unique<Pool>(allocator ? *allocator : state->host,
                                                  *binding::dataOf<Counters>(counters), exact,
                                                  isOnHost ? &state->hostAllowance : nullptr));
           return pools.back().get();
         });
  define(exports, "lease", [state](Napi::Env, Pool* pool, size_t bytes, Napi::Value owner) {
    return state->leases.open(*pool, bytes, owner);
  });
  define(exports, "release", [state](Napi::Env, int lease) { state->leases.close(lease); });
  define(exports, "share", [state](Napi::Env, int lease) { state->leases.share(lease); });
  define(exports, "sharedOwners", [state](Napi::Env) { return state->leases.sharedOwners(); });
  define(exports, "carve", [state](Napi::Env, int lease, size_t bytes, Napi::Value owner) {
    return state->leases.carve(lease, bytes, owner);
  });
  define(exports, "segmentStart", [](Napi::Env, Pool* pool, uintptr_t address) {
    return std::prev(pool->segments().upper_bound(address))->first;
  });
  define(exports, "segmentBytes", [](Napi::Env, Pool* pool, uintptr_t start) { return pool->segments().at(start); });
  define(exports, "sweep", [state](Napi::Env, bool full) { state->leases.sweep(full); });
  define(exports, "trim", [](Napi::Env, Pool* pool) { pool->trim(); });
  define(exports, "discardCachedPages", [state](Napi::Env) {
    for (const auto& pool : state->hostPools) pool->visitFree(discardPages);
    platform::trimHeap();
  });
  define(exports, "serve",
         [](Napi::Env, Pool* pool, int stream, double idleAllowance) { pool->serve(stream, idleAllowance); });
  define(exports, "allowOnHost", [state](Napi::Env, double bytes) { state->hostAllowance = bytes; });
  define(exports, "allowForWork", [](Napi::Env, double bytes) { allowForWork(bytes); });
  define(exports, "untouchedBytes", [](Napi::Env, Pool* pool) {
    size_t total = 0;
    for (const auto& [address, bytes] : pool->segments()) total += untouchedBytes(address, bytes);
    return total;
  });

  define(exports, "addressOf", [](Napi::Env, Napi::Value view) { return binding::dataOf(view); });
  define(exports, "expose",
         [](Napi::Env env, void* address, size_t bytes) { return Napi::ArrayBuffer::New(env, address, bytes); });
  define(exports, "detach", [](Napi::Env, Napi::ArrayBuffer buffer) { buffer.Detach(); });
  define(exports, "read", [](Napi::Env, Napi::TypedArray to, const void* from) {
    std::memcpy(binding::dataOf(to), from, to.ByteLength());
  });
  define(exports, "write",
         [](Napi::Env, void* to, Napi::TypedArray from) { std::memcpy(to, binding::dataOf(from), from.ByteLength()); });
}
