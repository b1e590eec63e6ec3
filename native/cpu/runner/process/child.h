// The parent's side of the process that runs users' kernels.
#pragma once

#include <sys/types.h>

#include "cpu/runner/process/messages.h"

namespace runner {

// Some of a device's memory, which the kernel gets a copy of.
struct Span {
  char* address;
  size_t bytes;
  bool isWritable;
  uint64_t globalOffset;
};

struct Job {
  std::string library;
  Geometry geometry;
  unsigned threads;
  std::vector<Span> spans;
  std::vector<Argument> arguments;
  std::string values;
  // Each copy keeps its address modulo this, and ends as near to its guard as that allows.
  size_t alignment;
};

struct Outcome {
  bool wasStopped = false;
  Reply reply = {};
  std::string printed;
};

// Starts the process at the first job, and again after one that ended it.
class Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  ~Child();

  // The spans change only if the job succeeds. It is given up once `*interrupt` is set.
  Outcome run(const std::string& program, const Job& job, const volatile int* interrupt);

 private:
  void start(const std::string& program);
  // Returns how the process ended.
  std::string stop();
  void resizeArena(size_t bytes);
  std::vector<Region> copyIn(const Job& job);
  void copyOut(const Job& job, const std::vector<Region>& regions, Reply& reply);
  void send(const Job& job, const std::vector<Region>& regions);
  void await(Outcome& outcome, const volatile int* interrupt);
  void collectPrinted(std::string& printed);

  pid_t process_ = 0;
  int socket_ = -1, output_ = -1, file_ = -1;
  char* arena_ = nullptr;
  size_t arenaBytes_ = 0;
};

}  // namespace runner
