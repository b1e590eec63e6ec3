// Pipes that stand in for standard output and error, so that a kernel can show what is written to them.
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "common/binding.h"
#include "platform/system.h"
#include "process/bindings.h"

namespace {

constexpr int pipeBytes = 1 << 20;
constexpr int lastBatchMilliseconds = 300;

// Watches the read end of every pipe.
int watcher = -1;
int errorPipe = -1;
int originalError = -1;

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

// Returns the read end, which never blocks, and the write end.
std::vector<int> openPipe() {
  if (watcher < 0) watcher = checked(platform::createWatcher(), "cannot watch the output pipes");
  std::vector<int> ends(2);
  checked(platform::openPipe(ends.data()), "cannot open a pipe for output");
  checked(fcntl(ends[0], F_SETFL, O_NONBLOCK), "cannot set up a pipe for output");
  checked(platform::watchForInput(watcher, ends[0]), "cannot watch a pipe for output");
  return ends;
}

int divert(int descriptor) {
  const auto ends = openPipe();
  // A larger pipe only saves waiting, so a refusal does no harm.
  platform::enlargePipe(ends[0], pipeBytes);
  checked(dup2(ends[1], descriptor), "cannot divert a standard stream");
  close(ends[1]);
  return ends[0];
}

// The reason for an abort would otherwise die with the process, unread.
void passOnLastWords(int) {
  char text[4096];
  for (ssize_t count; (count = read(errorPipe, text, sizeof text)) > 0;) {
    if (write(originalError, text, count) < 0) break;
  }
  // The I/O thread may have read some already, and sends that with its next batch.
  poll(nullptr, 0, lastBatchMilliseconds);
  raise(SIGABRT);
}

}  // namespace

void definePipes(Napi::Object exports) {
  using binding::define;

  define(exports, "openPipe", [](Napi::Env) { return openPipe(); });

  define(exports, "divertStandardStreams", [](Napi::Env) {
    originalError = checked(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3), "cannot keep standard error");
    const int outputPipe = divert(STDOUT_FILENO);
    errorPipe = divert(STDERR_FILENO);
    // Node leaves C's streams unbuffered, so printf needs no flush.
    struct sigaction action = {};
    action.sa_handler = passOnLastWords;
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGABRT, &action, nullptr);
    return std::vector<int>{outputPipe, errorPipe, originalError};
  });

  define(exports, "hasUnreadOutput", [](Napi::Env) { return platform::hasInput(watcher); });
}
