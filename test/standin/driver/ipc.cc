// Device memory that other processes open. An exported allocation moves into a file with no name, and each process
// that has it open holds a shared lock on that file, which ends with the process.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "allocation.h"

namespace standin {
namespace {

struct Handle {
  pid_t process;
  int file;
  ino_t inode;
  size_t bytes;
};
static_assert(sizeof(Handle) <= sizeof(CUipcMemHandle));

struct Import {
  CUdeviceptr address;
  int references;
};

// By the inode of the file.
std::map<ino_t, Import> imports;

ino_t inodeOf(int file) {
  struct stat status;
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

void mapShared(const Allocation& allocation) {
  require(
      mmap(allocation.pages, allocation.pageBytes, PROT_NONE, MAP_SHARED | MAP_FIXED, allocation.file, 0) != MAP_FAILED,
      CUDA_ERROR_MAP_FAILED, "the host cannot map the shared allocation");
}

void moveToFile(Allocation& allocation) {
  allocation.file = memfd_create("stand-in-ipc", MFD_CLOEXEC);
  allocation.protect(PROT_READ);
  require(write(allocation.file, allocation.pages, allocation.pageBytes) == ssize_t(allocation.pageBytes),
          CUDA_ERROR_OUT_OF_MEMORY, "the host has no room for the shared allocation");
  mapShared(allocation);
}

}  // namespace

void withdraw(Allocation& allocation) {
  require(!allocation.isImported, CUDA_ERROR_INVALID_VALUE, "memory from cuIpcOpenMemHandle must be closed, not freed");
  if (allocation.file < 0) return;
  if (flock(allocation.file, LOCK_EX | LOCK_NB) != 0)
    throw Refusal{current().sticky = CUDA_ERROR_ILLEGAL_STATE, "another process still has this allocation open"};
  close(allocation.file);
}

}  // namespace standin

using namespace standin;

CUresult cuIpcGetMemHandle(CUipcMemHandle* out, CUdeviceptr address) {
  ENTRY({
    requireNoCapture();
    Allocation& allocation = allocationAt(address);
    expect(!allocation.isImported, "the memory is not from cuMemAlloc");
    if (allocation.file < 0) moveToFile(allocation);
    const Handle handle{getpid(), allocation.file, inodeOf(allocation.file), allocation.bytes};
    std::memcpy(std::memset(out, 0, sizeof *out), &handle, sizeof handle);
  });
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle given, unsigned flags) {
  ENTRY({
    CUctx_st& context = current();
    requireNoCapture();
    expect(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS, "the flags must be CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS");
    Handle handle;
    std::memcpy(&handle, &given, sizeof handle);
    require(handle.process != getpid(), CUDA_ERROR_INVALID_CONTEXT, "the handle is this process's own");
    if (const auto found = imports.find(handle.inode); found != imports.end()) {
      require(owns(context, found->second.address, 1), CUDA_ERROR_INVALID_CONTEXT, "another context has opened it");
      found->second.references++;
      *address = found->second.address;
      return;
    }
    const std::string path = "/proc/" + std::to_string(handle.process) + "/fd/" + std::to_string(handle.file);
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0 || inodeOf(file) != handle.inode || flock(file, LOCK_SH | LOCK_NB) != 0) {
      close(file);
      throw Refusal{CUDA_ERROR_INVALID_HANDLE, "the handle names no allocation that is still there"};
    }
    Allocation& allocation = reserve(context, handle.bytes);
    allocation.file = file;
    allocation.isImported = true;
    mapShared(allocation);
    *address = reinterpret_cast<uintptr_t>(allocation.data);
    imports[handle.inode] = {*address, 1};
  });
}

// Nothing says that this waits for the work that uses the memory, so it does not.
CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  ENTRY({
    requireNoCapture();
    Allocation& allocation = allocationAt(address);
    expect(allocation.isImported, "the memory is not from cuIpcOpenMemHandle");
    const auto found = imports.find(inodeOf(allocation.file));
    if (--found->second.references > 0) return;
    imports.erase(found);
    close(allocation.file);
    remove(allocation);
  });
}
