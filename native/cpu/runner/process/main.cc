// The process that runs users' kernels for a virtual device. It sees only copies of their arguments.
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "cpu/runner/process/messages.h"
#include "platform/system.h"

namespace runner {
namespace {

[[noreturn]] void report(FaultKind kind, const std::string& text, int64_t region = -1, int64_t offset = 0) {
  static std::atomic_flag isReported = ATOMIC_FLAG_INIT;
  while (isReported.test_and_set()) pause();
  Reply reply{true, kind, region, offset, {}};
  text.copy(reply.text, sizeof reply.text - 1);
  _exit(write(socketDescriptor, &reply, sizeof reply) == sizeof reply ? 0 : 1);
}

// A region's pages, between guards that no 32-bit index gets past.
class Window {
 public:
  explicit Window(const Region& region) : region(region) {
    for (; guard_ > 0; guard_ /= 16) {
      start_ = static_cast<char*>(platform::reserveAddresses(region.span + 2 * guard_));
      if (start_ != MAP_FAILED) break;
    }
    const int access = region.isWritable ? PROT_READ | PROT_WRITE : PROT_READ;
    if (start_ == MAP_FAILED ||
        platform::mapSharedFile(start_ + guard_, region.span, access, arenaDescriptor, region.first) == MAP_FAILED) {
      throw std::runtime_error("there is no memory for a copy of its arguments; pass smaller arrays");
    }
  }
  Window(const Window&) = delete;
  ~Window() { munmap(start_, region.span + 2 * guard_); }

  // Takes on a region that has the same pages.
  bool adopt(const Region& other) {
    if (other.first != region.first || other.span != region.span || other.isWritable != region.isWritable) return false;
    region = other;
    return true;
  }
  char* data() const { return start_ + guard_ + region.lead; }
  bool surrounds(const char* address) const {
    return uintptr_t(address) - uintptr_t(start_) < region.span + 2 * guard_;
  }

  Region region;

 private:
  size_t guard_ = size_t(1) << 36;
  char* start_ = nullptr;
};

std::vector<std::unique_ptr<Window>> windows;
const Entry* running = nullptr;

void onSignal(int signal, siginfo_t* info, void*) {
  // The kernel may have spoilt the heap, so this has a second to finish.
  alarm(1);
  const std::string who = describePosition(*running->context());
  const char* address = static_cast<char*>(info->si_addr);
  if (signal == SIGFPE) report(FaultKind::failed, who + " divided an integer by zero");
  if (signal != SIGSEGV && signal != SIGBUS) report(FaultKind::failed, who + " crashed: " + strsignal(signal));
  for (size_t i = 0; i < windows.size(); i++) {
    if (windows[i]->surrounds(address)) report(FaultKind::illegalAddress, who, i, address - windows[i]->data());
  }
  if (isBeyondShared(address)) {
    report(FaultKind::illegalAddress,
           who + " went out of bounds of its dynamic shared memory; raise shared_mem, which counts bytes");
  }
  // The processor does not say which address a misaligned vector instruction used.
  if (platform::lacksAddress(*info)) report(FaultKind::misaligned, who + " used an illegal or misaligned address");
  report(FaultKind::illegalAddress,
         who + (uintptr_t(address) < 1 << 20
                    ? " used a null pointer, an illegal address"
                    : " used an illegal address, outside its arguments, or overflowed its stack"));
}

// The handler needs a stack of its own, for when a kernel has overflowed its fiber's.
void prepareThread() {
  constexpr size_t bytes = 128 << 10;
  const stack_t stack = {new char[bytes], 0, bytes};
  sigaltstack(&stack, nullptr);
}

// Threads that share out a grid's blocks. They stay, and so do their fibers.
class Crew {
 public:
  void run(const Geometry& geometry, void** arguments, unsigned threads) {
    std::unique_lock lock(mutex_);
    for (; hired_ + 1 < threads; hired_++) std::thread([this] { help(); }).detach();
    geometry_ = geometry;
    arguments_ = arguments;
    next_ = 0;
    vacancies_ = threads - 1;
    lock.unlock();
    if (threads > 1) changed_.notify_all();
    work();
    lock.lock();
    vacancies_ = 0;
    changed_.wait(lock, [&] { return working_ == 0; });
  }

 private:
  void work() {
    const uint64_t count = geometry_.blockCount(), batch = count / 1024 + 1;
    try {
      for (uint64_t first; (first = next_.fetch_add(batch)) < count;) {
        for (uint64_t block = first; block < std::min(first + batch, count); block++)
          runBlock(*running, geometry_, block, arguments_);
      }
    } catch (const Fault& fault) {
      report(fault.kind, fault.what());
    } catch (const std::bad_alloc&) {
      report(FaultKind::failed, "there is no memory for the stacks of a block's threads");
    }
  }

  void help() {
    prepareThread();
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [&] { return vacancies_ > 0; });
      vacancies_--;
      working_++;
      lock.unlock();
      work();
      lock.lock();
      working_--;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned hired_ = 0, vacancies_ = 0, working_ = 0;
  std::atomic<uint64_t> next_{0};
  Geometry geometry_ = {};
  void** arguments_ = nullptr;
};

template <class T>
std::vector<T> receiveList(size_t count) {
  std::vector<T> items(count);
  if (!receive(socketDescriptor, items.data(), count * sizeof(T))) _exit(0);
  return items;
}

void serve(const Request& request) {
  static std::map<std::string, Loaded> libraries;
  static Crew crew;
  const auto regions = receiveList<Region>(request.regionCount);
  const auto arguments = receiveList<Argument>(request.argumentCount);
  auto values = receiveList<char>(request.valueBytes);

  if (!libraries.count(request.library)) libraries[request.library] = load(request.library);
  const Loaded& library = libraries[request.library];
  running = library.entry;

  windows.resize(regions.size());
  for (size_t i = 0; i < regions.size(); i++) {
    const Region& region = regions[i];
    if (!windows[i] || !windows[i]->adopt(region)) windows[i] = std::make_unique<Window>(region);
    if (region.globalOffset) std::memcpy(library.base + region.globalOffset, windows[i]->data(), region.bytes);
  }
  std::vector<void*> pointers(arguments.size()), places;
  for (size_t i = 0; i < arguments.size(); i++) {
    const auto [region, offset] = arguments[i];
    if (region >= 0) pointers[i] = windows[region]->data() + offset;
    places.push_back(region >= 0 ? static_cast<void*>(&pointers[i]) : values.data() + offset);
  }

  crew.run(request.geometry, places.data(), request.threads);

  for (const auto& window : windows) {
    const Region& region = window->region;
    if (region.globalOffset) std::memcpy(window->data(), library.base + region.globalOffset, region.bytes);
  }
}

}  // namespace
}  // namespace runner

// The one argument is the parent's process id.
int main(int count, char** words) {
  using namespace runner;
  platform::endWithParent();
  if (count != 2 || getppid() != std::atoi(words[1])) return 2;
  const rlimit noCore = {0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  // What a kernel printed before a fault must not be lost.
  std::setvbuf(stdout, nullptr, _IONBF, 0);

  prepareThread();
  struct sigaction action = {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) sigaction(signal, &action, nullptr);

  for (Request request; receive(socketDescriptor, &request, sizeof request);) {
    try {
      serve(request);
    } catch (const std::exception& error) {
      report(FaultKind::failed, error.what());
    }
    const Reply done = {};
    if (write(socketDescriptor, &done, sizeof done) != sizeof done) break;
  }
  _exit(0);
}
