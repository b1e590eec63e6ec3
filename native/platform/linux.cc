#include <fcntl.h>
#include <malloc.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "platform/system.h"

namespace platform {

void preferHugePages(void* start, size_t bytes) { madvise(start, bytes, MADV_HUGEPAGE); }

void discardPages(void* start, size_t bytes) { madvise(start, bytes, MADV_DONTNEED); }

size_t countResidentPages(void* start, size_t pages) {
  std::vector<unsigned char> states(pages);
  if (mincore(start, pages * sysconf(_SC_PAGESIZE), states.data()) != 0) return 0;
  return std::count_if(states.begin(), states.end(), [](unsigned char state) { return state & 1; });
}

// musl has no such call, and gives memory back as it is freed.
void trimHeap() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

size_t sizeOfHeapBlock(void* block) { return malloc_usable_size(block); }

void* reserveAddresses(size_t bytes) {
  return mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

void* mapSharedFile(void* address, size_t bytes, int protection, int file, off_t offset) {
  return mmap(address, bytes, protection, MAP_SHARED | MAP_POPULATE | (address ? MAP_FIXED : 0), file, offset);
}

int createMemoryFile(const char* label) { return memfd_create(label, MFD_CLOEXEC); }

void discardFilePages(int file, off_t offset, size_t bytes) {
  fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes);
}

int openPipe(int ends[2]) { return pipe2(ends, O_CLOEXEC); }

int openSocketPair(int ends[2]) { return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends); }

size_t pipeCapacity(int pipe) { return fcntl(pipe, F_GETPIPE_SZ); }

void enlargePipe(int pipe, int bytes) { fcntl(pipe, F_SETPIPE_SZ, bytes); }

ssize_t sendQuietly(int socket, const void* data, size_t bytes) { return send(socket, data, bytes, MSG_NOSIGNAL); }

int copyDescriptorOf([[maybe_unused]] pid_t process, [[maybe_unused]] int descriptor) {
#ifdef SYS_pidfd_getfd
  const int handle = syscall(SYS_pidfd_open, process, 0);
  if (handle < 0) return -1;
  const int copy = syscall(SYS_pidfd_getfd, handle, descriptor, 0);
  close(handle);
  return copy;
#else
  errno = ENOSYS;
  return -1;
#endif
}

int createWatcher() { return epoll_create1(EPOLL_CLOEXEC); }

int watchForInput(int watcher, int descriptor) {
  epoll_event event = {};
  event.events = EPOLLIN;
  return epoll_ctl(watcher, EPOLL_CTL_ADD, descriptor, &event);
}

bool hasInput(int watcher) {
  epoll_event event;
  return epoll_wait(watcher, &event, 1, 0) > 0;
}

void endWithParent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

bool lacksAddress(const siginfo_t& fault) { return fault.si_code == SI_KERNEL; }

}  // namespace platform
