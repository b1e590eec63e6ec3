// NCCL's communicators. A toolkit may lack the header.
#include "cuda/driver.h"

#if __has_include(<nccl.h>)
#include <nccl.h>

#include <cstring>
#include <deque>
#include <optional>

namespace cuda {
namespace {

std::optional<Library> library;

void checkNccl(ncclResult_t status, const std::string& call) {
  if (status == ncclSuccess) return;
  const std::string text = CUPOLA_SYMBOL(library.value(), ncclGetErrorString)(status);
  throw binding::Failure("nccl", status, call + ": " + text);
}

#define NCCL(name, ...) checkNccl(CUPOLA_SYMBOL(library.value(), name)(__VA_ARGS__), #name)

// Within a group, NCCL may fill in a communicator only as the group ends. So JavaScript holds the place of one.
ncclComm_t* newPlace(ncclComm_t comm = nullptr) {
  static thread_local std::deque<ncclComm_t> places;
  return &places.emplace_back(comm);
}

}  // namespace

void defineNccl(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

  exports.Set("ncclHeaderVersion", double(NCCL_VERSION_CODE));
  define(exports, "openNccl", [](Env, const std::string& path) {
    openOnce(library, path);
    int version = 0;
    NCCL(ncclGetVersion, &version);
    return version;
  });
  define(exports, "ncclUniqueId", [](Env env) {
    ncclUniqueId id;
    NCCL(ncclGetUniqueId, &id);
    return Napi::Buffer<char>::Copy(env, id.internal, sizeof id);
  });
  define(exports, "ncclJoin", [](Env, int device, int size, Napi::TypedArray bytes, int rank) {
    ncclUniqueId id;
    if (bytes.ByteLength() != sizeof id) throw std::invalid_argument("the identifier has the wrong length");
    std::memcpy(&id, binding::dataOf(bytes), sizeof id);
    ncclComm_t* const place = newPlace();
    activate(device);
    NCCL(ncclCommInitRank, place, size, id, rank);
    return place;
  });
  define(exports, "ncclJoinAll", [](Env, const std::vector<int>& devices) {
    std::vector<ncclComm_t> comms(devices.size());
    for (const int device : devices) activate(device);
    NCCL(ncclCommInitAll, comms.data(), int(devices.size()), devices.data());
    std::vector<ncclComm_t*> places;
    for (const ncclComm_t comm : comms) places.push_back(newPlace(comm));
    return places;
  });
  define(exports, "ncclLeave", [](Env, int device, ncclComm_t* comm, bool aborts) {
    activate(device);
    if (aborts) NCCL(ncclCommAbort, *comm);
    else NCCL(ncclCommDestroy, *comm);
  });
  define(exports, "ncclCheck", [](Env, ncclComm_t* comm) {
    ncclResult_t status = ncclSuccess;
    NCCL(ncclCommGetAsyncError, *comm, &status);
    checkNccl(status, "an earlier call");
  });
  define(exports, "ncclGroup", [](Env, bool starts) {
    if (starts) checkNccl(CUPOLA_SYMBOL(library.value(), ncclGroupStart)(), "ncclGroupStart");
    else checkNccl(CUPOLA_SYMBOL(library.value(), ncclGroupEnd)(), "ncclGroupEnd");
  });
  // `rank` is the root or the peer.
  define(exports, "ncclQueue",
         [](Env, int device, CUstream stream, ncclComm_t* comm, const std::string& call, const void* from, void* to,
            size_t count, ncclDataType_t type, ncclRedOp_t op, int rank) {
           activate(device);
           if (call == "allReduce") NCCL(ncclAllReduce, from, to, count, type, op, *comm, stream);
           else if (call == "reduce") NCCL(ncclReduce, from, to, count, type, op, rank, *comm, stream);
           else if (call == "reduceScatter") NCCL(ncclReduceScatter, from, to, count, type, op, *comm, stream);
           else if (call == "broadcast") NCCL(ncclBroadcast, from, to, count, type, rank, *comm, stream);
           else if (call == "allGather") NCCL(ncclAllGather, from, to, count, type, *comm, stream);
           else if (call == "send") NCCL(ncclSend, from, count, type, rank, *comm, stream);
           else NCCL(ncclRecv, to, count, type, rank, *comm, stream);
         });
}

}  // namespace cuda
#else
void cuda::defineNccl(Napi::Object) {}
#endif
