// MPI, opened at run time and used to move bytes. Its two ABIs differ in the type of a handle and in their constants.
#include <chrono>
#include <map>
#include <memory>
#include <thread>

#include "common/binding.h"
#include "common/library.h"
#include "exchange/bindings.h"
#include "platform/system.h"

namespace {

using Ticket = int64_t;

// Transfers start at once, and return the number by which `finished` reports their end.
struct World {
  virtual ~World() = default;
  // The rank, the number of ranks, and the rank among those on this machine.
  virtual std::vector<int> start() = 0;
  virtual Ticket send(const void* from, int bytes, int peer, int tag) = 0;
  // A negative peer is any.
  virtual Ticket receive(void* to, int bytes, int peer, int tag) = 0;
  virtual Ticket broadcast(void* data, int bytes, int root) = 0;
  virtual Ticket allGather(const void* from, void* to, int bytes) = 0;
  virtual std::vector<Ticket> finished() = 0;
  virtual void finalize() = 0;
};

template <class Handle>
struct Abi {
  Handle world, byte, errorsReturn, noInfo;
  int anySource, splitByMachine;
  void* noStatus;
};

template <class Handle>
class WorldOf : public World {
 public:
  WorldOf(Library library, Abi<Handle> abi) : library_(std::move(library)), abi_(abi) {}

  std::vector<int> start() override {
    constexpr int funneled = 1;
    int provided, rank, size, localRank;
    Handle machine;
    call("MPI_Init_thread", nullptr, nullptr, funneled, &provided);
    call("MPI_Comm_set_errhandler", abi_.world, abi_.errorsReturn);
    call("MPI_Comm_rank", abi_.world, &rank);
    call("MPI_Comm_size", abi_.world, &size);
    call("MPI_Comm_split_type", abi_.world, abi_.splitByMachine, rank, abi_.noInfo, &machine);
    call("MPI_Comm_rank", machine, &localRank);
    call("MPI_Comm_free", &machine);
    return {rank, size, localRank};
  }

  Ticket send(const void* from, int bytes, int peer, int tag) override {
    return begin("MPI_Isend", from, bytes, abi_.byte, peer, tag);
  }
  Ticket receive(void* to, int bytes, int peer, int tag) override {
    return begin("MPI_Irecv", to, bytes, abi_.byte, peer < 0 ? abi_.anySource : peer, tag);
  }
  Ticket broadcast(void* data, int bytes, int root) override {
    return begin("MPI_Ibcast", data, bytes, abi_.byte, root);
  }
  Ticket allGather(const void* from, void* to, int bytes) override {
    return begin("MPI_Iallgather", from, bytes, abi_.byte, to, bytes, abi_.byte);
  }

  std::vector<Ticket> finished() override {
    std::vector<Ticket> numbers;
    for (auto& [number, request] : requests_) {
      int isDone;
      check("MPI_Test", test_(&request, &isDone, abi_.noStatus));
      if (isDone) numbers.push_back(number);
    }
    for (const Ticket number : numbers) requests_.erase(number);
    return numbers;
  }

  void finalize() override { call("MPI_Finalize"); }

 private:
  void check(const std::string& name, int status) {
    if (status == 0) return;
    char text[1024] = "";
    int length;
    library_.get<int(int, char*, int*)>("MPI_Error_string")(status, text, &length);
    throw std::runtime_error(name + " failed: " + text);
  }

  template <class... Args>
  void call(const char* name, Args... args) {
    check(name, library_.get<int(Args...)>(name)(args...));
  }

  template <class... Args>
  Ticket begin(const char* name, Args... args) {
    Handle request;
    call(name, args..., abi_.world, &request);
    requests_[++lastNumber_] = request;
    return lastNumber_;
  }

  Library library_;
  Abi<Handle> abi_;
  int (*test_)(Handle*, int*, void*) = library_.get<int(Handle*, int*, void*)>("MPI_Test");
  std::map<Ticket, Handle> requests_;
  Ticket lastNumber_ = 0;
};

std::unique_ptr<World> open(const std::string& path) {
  Library library(path);
  if (library.has("ompi_mpi_comm_world")) {
    const auto at = [&](const std::string& name) { return library.get<void>("ompi_mpi_" + name); };
    const Abi<void*> abi{at("comm_world"), at("byte"), at("errors_return"), at("info_null"), -1, 0, nullptr};
    return std::make_unique<WorldOf<void*>>(library, abi);
  }
  std::string version(8192, '\0');
  int length = 0, abiMajor = -1, abiMinor;
  library.get<int(char*, int*)>("MPI_Get_library_version")(version.data(), &length);
  // MPICH also builds a library for the ABI of MPI 5, under the same version text.
  if (library.has("MPI_Abi_get_version")) library.get<int(int*, int*)>("MPI_Abi_get_version")(&abiMajor, &abiMinor);
  for (const char* family : {"MPICH", "MVAPICH", "Intel(R) MPI"}) {
    if (abiMajor > 0 || version.find(family) == std::string::npos) continue;
    const Abi<int> abi{0x44000000, 0x4c00010d, 0x54000001, 0x1c000000, -2, 1, reinterpret_cast<void*>(1)};
    return std::make_unique<WorldOf<int>>(library, abi);
  }
  throw std::runtime_error(path + " has neither MPICH's ABI nor Open MPI's");
}

}  // namespace

void defineMpi(Napi::Object exports) {
  using binding::define;
  using Napi::Env;

  // MPI starts once in a process, and only the main thread uses it.
  static World* world;
  define(exports, "mpiOpen", [](Env, std::string path) { world = open(path).release(); });
  define(exports, "mpiStart", [](Env) { return world->start(); });
  define(exports, "mpiSend",
         [](Env, void* from, int bytes, int peer, int tag) { return world->send(from, bytes, peer, tag); });
  define(exports, "mpiReceive",
         [](Env, void* to, int bytes, int peer, int tag) { return world->receive(to, bytes, peer, tag); });
  define(exports, "mpiBroadcast",
         [](Env, void* data, int bytes, int root) { return world->broadcast(data, bytes, root); });
  define(exports, "mpiAllGather",
         [](Env, void* from, void* to, int bytes) { return world->allGather(from, to, bytes); });
  // It yields between tests, and with `rests` it sleeps, for ranks that share a core.
  define(exports, "mpiPoll", [](Env, int milliseconds, bool rests) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
    for (unsigned tests = 1;; tests++) {
      const auto numbers = world->finished();
      if (!numbers.empty() || std::chrono::steady_clock::now() >= end) return numbers;
      if (rests) std::this_thread::sleep_for(std::chrono::microseconds(50));
      else if (tests % 64 == 0) std::this_thread::yield();
    }
  });
  define(exports, "copyDescriptor",
         [](Env, int pid, int descriptor) { return platform::copyDescriptorOf(pid, descriptor); });
  define(exports, "mpiFinalize", [](Env) { world->finalize(); });
}
