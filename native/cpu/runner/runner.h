// The CUDA C runner: compiles a kernel with the host's C++ compiler, and runs its grid on the CPU.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "cpu/runner/abi.h"

namespace runner {

struct Toolchain {
  std::string compiler;
  // The native/ folder, which holds the prelude.
  std::string includeDir;
  std::string cacheDir;
  std::vector<std::string> flags;
};

// Throws with the compiler's messages. The result stays loaded.
const Entry& compile(const Toolchain& toolchain, const std::string& source, const std::string& kernel);

// A barrier or a warp function that not all of its threads reach.
struct Divergence : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void run(const Entry& entry, Dim3 grid, Dim3 block, void** arguments);

// Says which block and thread is running, for fault reports.
std::string describePosition(const Context& context);

}  // namespace runner
