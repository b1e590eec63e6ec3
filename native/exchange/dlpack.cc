// Lends memory through DLPack, and takes it. Like the pools, it sees unreachable objects through weak references.
#include "exchange/dlpack.h"

#include <atomic>
#include <list>
#include <memory>
#include <string_view>

#include "common/binding.h"
#include "exchange/bindings.h"

namespace dlpack {
namespace {

constexpr const char *plainName = "dltensor", *versionedName = "dltensor_versioned";

// A tensor of either layout.
struct Handle {
  void* pointer;
  bool isVersioned;

  Managed& plain() const { return *static_cast<Managed*>(pointer); }
  Versioned& versioned() const { return *static_cast<Versioned*>(pointer); }
  const Tensor& tensor() const { return isVersioned ? versioned().tensor : plain().tensor; }

  void callDeleter() const {
    if (isVersioned && versioned().deleter) versioned().deleter(&versioned());
    if (!isVersioned && plain().deleter) plain().deleter(&plain());
  }
};

// The pointer is null once the capsule is consumed.
Handle handleIn(const Capsule& capsule) {
  const std::string_view name = capsule.name ? capsule.name : "";
  return {name == plainName || name == versionedName ? capsule.pointer : nullptr, name == versionedName};
}

Capsule* capsuleIn(Napi::Value value) {
  if (!value.IsExternal()) return nullptr;
  const auto external = value.As<Napi::External<Capsule>>();
  return external.CheckTypeTag(&capsuleTag) ? external.Data() : nullptr;
}

struct Loan {
  Managed plain;
  Versioned versioned;
  std::vector<int64_t> shape, strides;
  std::atomic<bool> isReturned{false};
};

// The deleter only raises a flag, so any thread may call it at any time.
template <class Layout>
void giveBack(Layout* managed) {
  static_cast<Loan*>(managed->context)->isReturned = true;
}

void* loanBehind(Handle handle) {
  if (handle.isVersioned)
    return handle.versioned().deleter == giveBack<Versioned> ? handle.versioned().context : nullptr;
  return handle.plain().deleter == giveBack<Managed> ? handle.plain().context : nullptr;
}

struct Issued {
  Capsule capsule;
  Napi::Reference<Napi::Value> weak;
};

struct Taken {
  Handle handle;
  Napi::ObjectReference owner;
};

struct State {
  std::list<Issued> capsules;
  // Plain pointers: a consumer may still call a deleter after the environment has ended.
  std::list<Loan*> loans;
  std::list<Taken> taken;
};

Napi::Value describe(Napi::Env env, Handle handle) {
  auto result = Napi::Object::New(env);
  const auto set = [&](const char* key, const auto& value) { result.Set(key, binding::toJs(env, value)); };
  set("major", handle.isVersioned ? handle.versioned().major : 0u);
  if (handle.isVersioned && handle.versioned().major > 1) return result;
  const Tensor& tensor = handle.tensor();
  if (tensor.ndim < 0 || tensor.ndim > 64 || (tensor.ndim > 0 && !tensor.shape)) {
    throw std::invalid_argument("the tensor has no valid shape; its producer is at fault");
  }
  set("flags", handle.isVersioned ? uint32_t(handle.versioned().flags) : 0u);
  set("address", reinterpret_cast<uintptr_t>(tensor.data) + tensor.byteOffset);
  set("device", std::vector<int>{tensor.deviceType, tensor.deviceId});
  set("type", std::vector<int>{tensor.code, tensor.bits, tensor.lanes});
  set("shape", std::vector<int64_t>(tensor.shape, tensor.shape + tensor.ndim));
  if (tensor.strides) set("strides", std::vector<int64_t>(tensor.strides, tensor.strides + tensor.ndim));
  set("loan", loanBehind(handle));
  return result;
}

}  // namespace
}  // namespace dlpack

void defineDlpack(Napi::Object exports) {
  using binding::define;
  using Napi::Env;
  using namespace dlpack;

  auto* state = new State;
  exports.Env().AddCleanupHook([state] {
    // A GPU may still be working on a tensor, and its memory goes with the context.
    for (const Taken& taken : state->taken) {
      if (taken.handle.tensor().deviceType == 1) taken.handle.callDeleter();
    }
    delete state;
  });

  define(exports, "lendTensor", [state](Env env, Napi::Object description, bool isVersioned) {
    using Numbers = std::vector<int64_t>;
    auto loan = std::make_unique<Loan>();
    loan->shape = binding::fromJs<Numbers>(description.Get("shape"));
    loan->strides = binding::fromJs<Numbers>(description.Get("strides"));
    // Consumers of version 1 may count on pointers that are not null.
    loan->shape.reserve(1), loan->strides.reserve(1);
    const auto device = binding::fromJs<std::vector<int32_t>>(description.Get("device"));
    const auto type = binding::fromJs<std::vector<uint8_t>>(description.Get("type"));
    Tensor tensor{};
    tensor.data = binding::fromJs<void*>(description.Get("address"));
    tensor.deviceType = device.at(0), tensor.deviceId = device.at(1);
    tensor.code = type.at(0), tensor.bits = type.at(1), tensor.lanes = type.at(2);
    tensor.ndim = int32_t(loan->shape.size());
    tensor.shape = loan->shape.data(), tensor.strides = loan->strides.data();
    const auto flags = binding::fromJs<uint64_t>(description.Get("flags"));
    loan->plain = {tensor, loan.get(), giveBack<Managed>};
    loan->versioned = {1, 0, loan.get(), giveBack<Versioned>, flags, tensor};

    Issued& issued = state->capsules.emplace_back();
    const auto external = Napi::External<Capsule>::New(env, &issued.capsule);
    external.TypeTag(&capsuleTag);
    issued.weak = Napi::Weak<Napi::Value>(external);
    issued.capsule = isVersioned ? Capsule{versionedName, &loan->versioned} : Capsule{plainName, &loan->plain};
    state->loans.push_back(loan.release());
    return std::vector<Napi::Value>{external, binding::toJs(env, state->loans.back())};
  });

  define(exports, "endedLoans", [state](Env) {
    state->capsules.remove_if([](const Issued& issued) {
      if (!issued.weak.Value().IsEmpty()) return false;
      if (const Handle handle = handleIn(issued.capsule); handle.pointer) handle.callDeleter();
      return true;
    });
    std::vector<uintptr_t> ended;
    state->loans.remove_if([&](Loan* loan) {
      if (!loan->isReturned) return false;
      ended.push_back(reinterpret_cast<uintptr_t>(loan));
      delete loan;
      return true;
    });
    return ended;
  });

  define(exports, "describeTensor", [](Env env, Napi::Value value) -> Napi::Value {
    const Capsule* capsule = capsuleIn(value);
    if (!capsule) return env.Undefined();
    const Handle handle = handleIn(*capsule);
    return handle.pointer ? describe(env, handle) : env.Null();
  });

  define(exports, "takeTensor", [state](Env, Napi::Value value, Napi::Object owner) {
    Capsule& capsule = *capsuleIn(value);
    const Handle handle = handleIn(capsule);
    state->taken.push_back({handle, Napi::Weak(owner)});
    capsule.name = handle.isVersioned ? "used_dltensor_versioned" : "used_dltensor";
    return handle.pointer;
  });

  define(exports, "orphanedTensors", [state](Env) {
    std::vector<void*> orphans;
    for (const Taken& taken : state->taken) {
      if (taken.owner.Value().IsEmpty()) orphans.push_back(taken.handle.pointer);
    }
    return orphans;
  });

  define(exports, "deleteTensor", [state](Env, void* pointer) {
    for (auto taken = state->taken.begin(); taken != state->taken.end(); ++taken) {
      if (taken->handle.pointer != pointer) continue;
      const Handle handle = taken->handle;
      state->taken.erase(taken);
      return handle.callDeleter();
    }
  });
}
