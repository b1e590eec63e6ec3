// Makes one call fail on request, and counts what has not been given back. A test shares these variables:
//
//   STANDIN_FAIL=n    The n-th call from now fails. The stand-in then removes the variable,
//   STANDIN_FAILED    and puts the name of that call here.
//   STANDIN_LIVE      The number of allocations, streams, events, graphs, plans and descriptors, once it is set.
#include <cstdlib>

#include "standin.h"

namespace standin {

void injectFault(const char* name) {
  const int remaining = setting("STANDIN_FAIL", 0);
  if (remaining > 1) setenv("STANDIN_FAIL", std::to_string(remaining - 1).c_str(), true);
  if (remaining != 1) return;
  unsetenv("STANDIN_FAIL");
  setenv("STANDIN_FAILED", name, true);
  throw Refusal{CUDA_ERROR_UNKNOWN, ""};
}

void countLive(int change) {
  if (std::getenv("STANDIN_LIVE"))
    setenv("STANDIN_LIVE", std::to_string(setting("STANDIN_LIVE", 0) + change).c_str(), true);
}

}  // namespace standin
