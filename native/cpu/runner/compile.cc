// Turns CUDA C into a shared library, through a cache on disk.
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "cpu/runner/runner.h"

namespace runner {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

// A library in the cache ends with a hash of the rest, which the loader passes over. It shows any damage.
std::string hashOf(const std::string& bytes) {
  const size_t hash = std::hash<std::string>{}(bytes);
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

void seal(const fs::path& library) {
  const std::string hash = hashOf(contents(library));
  std::ofstream(library, std::ios::app) << hash;
}

bool isSealed(const fs::path& library) {
  const std::string bytes = contents(library);
  const size_t end = bytes.size() - sizeof(size_t);
  return bytes.size() > sizeof(size_t) && bytes.substr(end) == hashOf(bytes.substr(0, end));
}

bool succeeds(std::vector<std::string> command, const fs::path& log) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  // Messages are parsed, so they must not be translated.
  std::string locale = "LC_ALL=C";
  std::vector<char*> environment = {locale.data()};
  for (char** variable = environ; *variable; variable++) environment.push_back(*variable);
  environment.push_back(nullptr);
  pid_t child;
  const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure) {
    throw std::runtime_error("cannot run the C++ compiler '" + command[0] +
                             "', which a virtual device needs for your own kernels; install g++ or set CXX");
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

// C++ has no thread's own array of unknown size, so `extern __shared__ T name[];` becomes a reference to a pointer.
std::string bindDynamicShared(std::string source) {
  const std::string shared = "__shared__", external = "extern", spaces = " \t\r\n";
  for (size_t at = 0; (at = source.find(shared, at)) != source.npos; at += shared.size()) {
    const size_t start = source.find_last_of(";{}\n/", at) + 1, end = source.find(';', at);
    const size_t keyword = source.find(external, start), open = source.find('[', at);
    if (end == source.npos || open > end || keyword > open) continue;
    const size_t close = source.find_first_not_of(spaces, open + 1);
    if (source[close] != ']') continue;
    const size_t nameEnd = source.find_last_not_of(spaces, open - 1) + 1;
    const size_t nameStart = source.find_last_of(spaces + "*", nameEnd - 1) + 1;
    source.insert(end, " __asm__(CUPOLA_OWN_NAME(__COUNTER__)) = runner::DynamicShared{}");
    source.replace(open, close + 1 - open, ")");
    source.insert(nameStart, "(*&");
    source.replace(keyword, external.size(), "static");
  }
  return source;
}

bool includesFiles(const std::string& source) {
  for (size_t at = 0; (at = source.find("include", at + 1)) != source.npos;) {
    const size_t before = source.find_last_not_of(" \t", at - 1);
    if (before != source.npos && source[before] == '#') return true;
  }
  return false;
}

// A private folder in the cache, which goes away with its files.
class Workshop {
 public:
  explicit Workshop(const fs::path& cache) {
    std::error_code ignored;
    fs::create_directories(cache.parent_path(), ignored);
    mkdir(cache.c_str(), 0700);
    std::string pattern = cache / "draft-XXXXXX";
    if (!mkdtemp(pattern.data())) {
      throw std::runtime_error("cannot write kernels to " + cache.string() + "; set CUPOLA_CACHE_DIR");
    }
    folder_ = pattern;
  }
  Workshop(const Workshop&) = delete;
  ~Workshop() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  fs::path run(std::vector<std::string> command, const std::string& unit) const {
    const fs::path input = folder_ / "unit.cc", output = folder_ / "output", log = folder_ / "log";
    std::ofstream(input) << unit;
    command.insert(command.end(), {input, "-o", output});
    if (!succeeds(command, log)) throw CompileError(contents(log));
    return output;
  }

 private:
  fs::path folder_;
};

}  // namespace

Image compile(const Toolchain& toolchain, const std::string& source, const std::string& kernel) {
  const fs::path native = toolchain.includeDir;
  std::string unit = "#include \"cpu/runner/prelude.h\"\n#line 1 \"kernel.cu\"\n" + bindDynamicShared(source) + "\n";
  std::vector<std::string> command = {toolchain.compiler,
                                      "-std=c++17",
                                      "-shared",
                                      "-fPIC",
                                      "-w",
                                      "-nostdlib",
                                      "-nostdinc",
                                      "-fvisibility=hidden",
                                      "-fno-exceptions",
                                      "-fno-strict-aliasing",
                                      "-fno-math-errno",
                                      "-Wno-narrowing",
                                      "-I" + native.string(),
                                      "-I" + (native / "cpu/runner/include").string()};
  if (!kernel.empty()) {
    unit +=
        "#line 1 \"kernel name\"\nextern \"C\" CUPOLA_EXPORT const runner::Entry* cupolaEntry() { return "
        "&runner::Adapter<&" +
        kernel + ">::entry; }\n";
    command.insert(command.end(), {"-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"});
  }
  command.insert(command.end(), toolchain.flags.begin(), toolchain.flags.end());

  std::string identity;
  for (const std::string& word : command) identity += word + '\n';
  if (includesFiles(source)) {
    // Any header may have changed, and only the preprocessor knows which ones count.
    std::vector<std::string> preprocess = command;
    preprocess.insert(preprocess.end(), {"-E", "-P"});
    identity += contents(Workshop(toolchain.cacheDir).run(preprocess, unit));
  }
  identity += unit + contents(native / "cpu/libm.h");
  for (const char* header : {"abi.h", "prelude.h", "device_math.h", "device_sync.h", "device_vectors.h"}) {
    identity += contents(native / "cpu/runner" / header);
  }
  const std::string library = fs::path(toolchain.cacheDir) / std::to_string(std::hash<std::string>{}(identity));

  if (isSealed(library)) return readImage(library);
  // Another process may be compiling it too, so the result appears by a rename.
  const Workshop workshop(toolchain.cacheDir);
  const fs::path draft = workshop.run(command, unit);
  seal(draft);
  fs::rename(draft, library);
  Image image = readImage(library);
  image.wasCached = false;
  return image;
}

}  // namespace runner
