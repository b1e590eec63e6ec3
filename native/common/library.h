// A shared library that is opened at run time, so that its absence costs only its own functions.
#pragma once

#include <dlfcn.h>

#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

class Library {
 public:
  // Libraries stay loaded: their threads and exit handlers outlive any owner.
  explicit Library(const std::string& path) : path_(path), handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!handle_) throw std::runtime_error(dlerror());
  }

  bool has(const std::string& name) const { return dlsym(handle_, name.c_str()) != nullptr; }

  template <class Function>
  Function* get(const std::string& name) const {
    void* symbol = dlsym(handle_, name.c_str());
    if (!symbol) throw std::runtime_error(path_ + " has no " + name + "; it is too old");
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  std::string path_;
  void* handle_;
};

// Several Node workers may ask at once.
inline void openOnce(std::optional<Library>& library, const std::string& path) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!library) library.emplace(path);
}

// Looks a function up once, under the name that its header's macros expand to (cuMemAlloc_v2).
#define CUPOLA_QUOTE(name) #name
#define CUPOLA_SYMBOL(library, name)                                               \
  ([] {                                                                            \
    static auto* const symbol = (library).get<decltype(name)>(CUPOLA_QUOTE(name)); \
    return symbol;                                                                 \
  }())
