// What the core addon and the process that runs users' kernels send each other. Arrays travel in a shared file.
#pragma once

#include <unistd.h>

#include <cerrno>

#include "cpu/runner/runner.h"

namespace runner {

// Where the child finds its socket and the shared file.
constexpr int socketDescriptor = 3, arenaDescriptor = 4;

// A copy of some of a device's memory: `bytes` at `lead` within the pages from `first` to `first + span` of the file.
struct Region {
  uint64_t first, span, lead, bytes;
  bool isWritable;
  // For a global, where it belongs in the kernel's library. Else 0.
  uint64_t globalOffset;
};

// A pointer into a region, or with a region of -1, a value among the request's.
struct Argument {
  int64_t region, offset;
};

// `regionCount` regions, `argumentCount` arguments and `valueBytes` bytes follow it.
struct Request {
  char library[4096];
  Geometry geometry;
  unsigned threads, regionCount, argumentCount, valueBytes;
};

struct Reply {
  // After a fault the child ends.
  bool isFault;
  FaultKind kind;
  // For an access beside a region: which, and the distance from its first byte. Else -1.
  int64_t region, offset;
  char text[1024];
};

inline bool receive(int socket, void* to, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t count = read(socket, static_cast<char*>(to) + done, bytes - done);
    if (count > 0) done += count;
    else if (count == 0 || errno != EINTR) return false;
  }
  return true;
}

}  // namespace runner
