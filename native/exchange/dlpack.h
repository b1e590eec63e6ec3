// The structs of DLPack's ABI, and the capsule that carries them between addons. docs/exchange.md has the rules.
#pragma once

#include <node_api.h>

#include <cstdint>

namespace dlpack {

struct Tensor {
  void* data;
  int32_t deviceType, deviceId;
  int32_t ndim;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t* shape;
  // In elements. Null means row-major.
  int64_t* strides;
  uint64_t byteOffset;
};

// DLManagedTensor.
struct Managed {
  Tensor tensor;
  void* context;
  void (*deleter)(Managed*);
};

// DLManagedTensorVersioned. Under another major version, only the fields up to the deleter may be read.
struct Versioned {
  uint32_t major, minor;
  void* context;
  void (*deleter)(Versioned*);
  uint64_t flags;
  Tensor tensor;
};

static_assert(sizeof(Tensor) == 48 && sizeof(Managed) == 64 && sizeof(Versioned) == 80);

// What a capsule, which is a tagged external value, points to. A consumer takes the tensor by changing the name.
struct Capsule {
  const char* name;
  void* pointer;
};

// "dlpack_c" and "apsule_1" in ASCII.
constexpr napi_type_tag capsuleTag = {0x646c7061636b5f63, 0x617073756c655f31};

}  // namespace dlpack
