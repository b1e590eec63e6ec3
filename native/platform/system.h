// What the addons need of the operating system beyond POSIX. Each system defines these in a file of its own.
#pragma once

#include <signal.h>
#include <sys/types.h>

#include <cstddef>

namespace platform {

// Memory. The addresses of pages are aligned to them.

constexpr size_t hugePage = 2 << 20;
// A hint, which the system may pass over.
void preferHugePages(void* start, size_t bytes);
// They stay mapped, and read as zeros.
void discardPages(void* start, size_t bytes);
// Zero if the system does not say.
size_t countResidentPages(void* start, size_t pages);
// Gives the free parts of malloc's heap back to the system.
void trimHeap();
size_t sizeOfHeapBlock(void* block);
// Addresses that fault on any access, and take no memory. MAP_FAILED if there are none.
void* reserveAddresses(size_t bytes);
// Maps part of a file as shared, with its pages present, at `address` unless that is null. Returns as mmap does.
void* mapSharedFile(void* address, size_t bytes, int protection, int file, off_t offset);

// Descriptors. New ones are closed by exec. A failure is -1, with the cause in errno.

// An empty file that lives in memory. The label is for diagnostics only.
int createMemoryFile(const char* label);
// Gives the pages of part of such a file back to the system. They then read as zeros.
void discardFilePages(int file, off_t offset, size_t bytes);
int openPipe(int ends[2]);
int openSocketPair(int ends[2]);
size_t pipeCapacity(int pipe);
// A hint, which the system may pass over.
void enlargePipe(int pipe, int bytes);
// Fails with EPIPE, and raises no signal, if the other end is closed.
ssize_t sendQuietly(int socket, const void* data, size_t bytes);
int copyDescriptorOf(pid_t process, int descriptor);

// A set of descriptors that can be asked from any thread. One that is closed leaves it by itself.
int createWatcher();
int watchForInput(int watcher, int descriptor);
bool hasInput(int watcher);

// Processes.

// Has this process killed when its parent ends.
void endWithParent();
// Whether a fault came without its address, as that of a misaligned vector or a non-canonical pointer does.
bool lacksAddress(const siginfo_t& fault);

}  // namespace platform
