#include "cpu/runner/process/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "memory/work_area.h"
#include "platform/system.h"

namespace runner {
namespace {

// Reads as NaN, or as -1.
constexpr char poison = char(0xff);
// A GPU's printf buffer has this size too.
constexpr size_t maxPrintedBytes = 1 << 20;
// More than this is given back after each job.
constexpr size_t keptArenaBytes = 256 << 20;

void require(bool condition, const std::string& what) {
  if (!condition) throw std::runtime_error("cannot " + what + ": " + std::strerror(errno));
}

// Keeps a descriptor clear of the numbers that the child's are given.
int raised(int descriptor) {
  const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, arenaDescriptor + 1);
  close(descriptor);
  return copy;
}

}  // namespace

Child::~Child() {
  if (process_) stop();
  if (arena_) munmap(arena_, arenaBytes_);
  if (file_ >= 0) close(file_);
}

void Child::start(const std::string& program) {
  int sockets[2], pipes[2];
  require(platform::openSocketPair(sockets) == 0 && platform::openPipe(pipes) == 0,
          "connect to the process that runs kernels");
  socket_ = sockets[0];
  output_ = pipes[0];
  fcntl(output_, F_SETFL, O_NONBLOCK);
  const int theirSocket = raised(sockets[1]), theirOutput = raised(pipes[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, theirOutput, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirOutput, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirSocket, socketDescriptor);
  posix_spawn_file_actions_adddup2(&actions, file_, arenaDescriptor);
  // In a group of its own, it is spared the SIGINT that Stop sends to the parent's.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  std::string path = program, parent = std::to_string(getpid());
  char* words[] = {path.data(), parent.data(), nullptr};
  const int failure = posix_spawn(&process_, words[0], &actions, &attributes, words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(theirSocket);
  close(theirOutput);
  if (!failure) return;
  process_ = 0;
  close(socket_);
  close(output_);
  throw std::runtime_error("cannot start " + program + " (" + std::strerror(failure) + "); run `cupola setup`");
}

std::string Child::stop() {
  int status = 0;
  kill(process_, SIGKILL);
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  close(socket_);
  close(output_);
  return WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit status " + std::to_string(WEXITSTATUS(status));
}

void Child::resizeArena(size_t bytes) {
  memory::claimForWork(double(bytes) - arenaBytes_);
  if (arena_) munmap(arena_, arenaBytes_);
  arena_ = nullptr;
  arenaBytes_ = 0;
  require(ftruncate(file_, bytes) == 0, "make room for a copy of a kernel's arguments");
  if (bytes == 0) return;
  void* mapping = platform::mapSharedFile(nullptr, bytes, PROT_READ | PROT_WRITE, file_, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  arena_ = static_cast<char*>(mapping);
  arenaBytes_ = bytes;
}

std::vector<Region> Child::copyIn(const Job& job) {
  const size_t page = sysconf(_SC_PAGESIZE);
  std::vector<Region> regions;
  size_t total = 0;
  for (const Span& span : job.spans) {
    const size_t trail = -uintptr_t(span.address + span.bytes) % job.alignment;
    const size_t length = std::max(page, (span.bytes + trail + page - 1) / page * page);
    regions.push_back({total, length, length - trail - span.bytes, span.bytes, span.isWritable, span.globalOffset});
    total += length;
  }
  if (total > arenaBytes_) resizeArena(total);
  for (size_t i = 0; i < regions.size(); i++) {
    const Region& region = regions[i];
    char* data = arena_ + region.first + region.lead;
    std::fill(arena_ + region.first, data, poison);
    std::fill(std::copy_n(job.spans[i].address, region.bytes, data), arena_ + region.first + region.span, poison);
  }
  return regions;
}

void Child::copyOut(const Job& job, const std::vector<Region>& regions, Reply& reply) {
  const auto isChanged = [](char byte) { return byte != poison; };
  for (size_t i = 0; i < regions.size(); i++) {
    if (!regions[i].isWritable) continue;
    const char *first = arena_ + regions[i].first, *data = first + regions[i].lead, *end = first + regions[i].span;
    const char* stray = std::find_if(first, data, isChanged);
    if (stray == data) stray = std::find_if(data + regions[i].bytes, end, isChanged);
    if (stray == end) continue;
    reply = {true, FaultKind::illegalAddress, int64_t(i), stray - data, "a thread"};
    return;
  }
  for (size_t i = 0; i < regions.size(); i++) {
    const Region& region = regions[i];
    if (region.isWritable) std::copy_n(arena_ + region.first + region.lead, region.bytes, job.spans[i].address);
  }
}

// If the child has gone, the wait for its reply says so.
void Child::send(const Job& job, const std::vector<Region>& regions) {
  Request request = {{},
                     job.geometry,
                     job.threads,
                     unsigned(regions.size()),
                     unsigned(job.arguments.size()),
                     unsigned(job.values.size())};
  job.library.copy(request.library, sizeof request.library - 1);
  std::string message(reinterpret_cast<const char*>(&request), sizeof request);
  message.append(reinterpret_cast<const char*>(regions.data()), regions.size() * sizeof(Region));
  message.append(reinterpret_cast<const char*>(job.arguments.data()), job.arguments.size() * sizeof(Argument));
  message += job.values;
  for (size_t done = 0; done < message.size();) {
    const ssize_t count = platform::sendQuietly(socket_, message.data() + done, message.size() - done);
    if (count >= 0) done += count;
    else if (errno != EINTR) return;
  }
}

// One read empties the pipe.
void Child::collectPrinted(std::string& printed) {
  std::string part(platform::pipeCapacity(output_), 0);
  const ssize_t count = read(output_, part.data(), part.size());
  if (count <= 0 || printed.size() > maxPrintedBytes) return;
  printed.append(part, 0, count);
  if (printed.size() > maxPrintedBytes) printed += "\n[a launch prints at most 1 MiB; the rest is dropped]\n";
}

void Child::await(Outcome& outcome, const volatile int* interrupt) {
  for (;;) {
    // The pipe is looked at after the socket, so all that was printed before a reply is seen with it.
    pollfd events[] = {{socket_, POLLIN, 0}, {output_, POLLIN, 0}};
    poll(events, 2, 20);
    if (events[1].revents) collectPrinted(outcome.printed);
    if (events[0].revents) break;
    if (*interrupt) {
      outcome.wasStopped = true;
      stop();
      return;
    }
  }
  Reply& reply = outcome.reply;
  if (!receive(socket_, &reply, sizeof reply)) {
    reply = {true, FaultKind::failed, -1, 0, {}};
    ("the process that ran it ended (" + stop() + ")").copy(reply.text, sizeof reply.text - 1);
  } else if (reply.isFault) {
    reply.text[sizeof reply.text - 1] = 0;
    stop();
  }
}

Outcome Child::run(const std::string& program, const Job& job, const volatile int* interrupt) {
  if (file_ < 0) file_ = raised(platform::createMemoryFile("cupola-kernel-arguments"));
  require(file_ >= 0, "share memory with the process that runs kernels");
  // An idle child says nothing, unless it has been killed.
  pollfd hangUp = {socket_, POLLIN, 0};
  if (process_ && poll(&hangUp, 1, 0) > 0) stop();
  if (!process_) start(program);

  Outcome outcome;
  const std::vector<Region> regions = copyIn(job);
  send(job, regions);
  await(outcome, interrupt);
  if (process_) copyOut(job, regions, outcome.reply);
  if (arenaBytes_ > keptArenaBytes) resizeArena(0);
  return outcome;
}

}  // namespace runner
