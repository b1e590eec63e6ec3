#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "common/library.h"
#include "cpu/runner/runner.h"

namespace runner {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

bool succeeds(std::vector<std::string> command, const fs::path& log) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child;
  const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure) throw std::runtime_error("cannot run the C++ compiler '" + command[0] + "'; install g++ or set CXX");
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

const Entry& compile(const Toolchain& toolchain, const std::string& source, const std::string& kernel) {
  const std::string unit =
      "#include \"cpu/runner/prelude.h\"\n#line 1 \"kernel.cu\"\n" + source +
      "\nextern \"C\" __attribute__((visibility(\"default\"))) const runner::Entry* cupolaEntry() {\n"
      "  return &runner::Adapter<&" +
      kernel + ">::entry;\n}\n";
  std::vector<std::string> command = {toolchain.compiler,
                                      "-std=c++17",
                                      "-shared",
                                      "-fPIC",
                                      "-w",
                                      "-nostdlib",
                                      "-fvisibility=hidden",
                                      "-fno-exceptions",
                                      "-fno-strict-aliasing",
                                      "-fno-math-errno",
                                      "-I" + toolchain.includeDir};
  command.insert(command.end(), toolchain.flags.begin(), toolchain.flags.end());

  std::string identity = unit;
  for (const std::string& word : command) identity += word;
  for (const char* header : {"cpu/libm.h", "cpu/runner/abi.h", "cpu/runner/prelude.h"}) {
    identity += contents(fs::path(toolchain.includeDir) / header);
  }
  const std::string stem = fs::path(toolchain.cacheDir) / std::to_string(std::hash<std::string>{}(identity));
  const std::string library = stem + ".so";

  if (!fs::exists(library)) {
    fs::create_directories(toolchain.cacheDir);
    // Another process may be compiling the same kernel, so the result appears by a rename.
    const std::string own = stem + "-" + std::to_string(getpid());
    std::ofstream(own + ".cc") << unit;
    command.insert(command.end(), {own + ".cc", "-o", own + ".so"});
    const bool compiled = succeeds(command, own + ".log");
    const std::string messages = contents(own + ".log");
    fs::remove(own + ".cc");
    fs::remove(own + ".log");
    if (!compiled) throw std::runtime_error(messages);
    fs::rename(own + ".so", library);
  }
  return *Library(library).get<const Entry*()>("cupolaEntry")();
}

}  // namespace runner
