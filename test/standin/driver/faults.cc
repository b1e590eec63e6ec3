// Makes calls fail on request, and counts what has not been given back. A test shares these variables, and so do the
// stand-in's libraries:
//
//   STANDIN_FAIL=n       The n-th call from now fails. The stand-in then removes the variable.
//   STANDIN_FAIL_ONCE    While it is set, a call fails unless its name is in this list, to which it is then added.
//   STANDIN_FAIL_STATUS  The driver's status for such a failure.
//   STANDIN_FAILED       The name of the last call that failed so.
//   STANDIN_LIVE         The number of the driver's and the libraries' objects, once it is set.
#include <cstdlib>

#include "standin.h"

namespace standin {
namespace {

bool isCountedOut() {
  const int remaining = setting("STANDIN_FAIL", 0);
  if (remaining > 1) setenv("STANDIN_FAIL", std::to_string(remaining - 1).c_str(), true);
  if (remaining == 1) unsetenv("STANDIN_FAIL");
  return remaining == 1;
}

bool isFirstOfItsName(const std::string& name) {
  const char* given = std::getenv("STANDIN_FAIL_ONCE");
  if (!given || (given + std::string(" ")).find(" " + name + " ") != std::string::npos) return false;
  setenv("STANDIN_FAIL_ONCE", (given + (" " + name)).c_str(), true);
  return true;
}

}  // namespace

int setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : fallback;
}

CUresult injectedFault(const char* name) {
  if (!isCountedOut() && !isFirstOfItsName(name)) return CUDA_SUCCESS;
  setenv("STANDIN_FAILED", name, true);
  return CUresult(setting("STANDIN_FAIL_STATUS", CUDA_ERROR_UNKNOWN));
}

void countLive(int change) {
  if (std::getenv("STANDIN_LIVE"))
    setenv("STANDIN_LIVE", std::to_string(setting("STANDIN_LIVE", 0) + change).c_str(), true);
}

}  // namespace standin
