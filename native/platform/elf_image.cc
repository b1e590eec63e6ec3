// Reads a compiled library's symbols from its ELF file, without running any of it, and loads it.
#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "common/library.h"
#include "cpu/runner/runner.h"

namespace runner {
namespace {

class ElfFile {
 public:
  explicit ElfFile(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    bytes_ = text.str();
    const auto header = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr))[0];
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) throw std::runtime_error(path + " is not a library");
    sections = table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    sectionNames = header.e_shstrndx;
  }

  std::string slice(size_t offset, size_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset) throw std::runtime_error("a library is cut short");
    return bytes_.substr(offset, size);
  }

  template <class Row>
  std::vector<Row> table(size_t offset, size_t size) const {
    const std::string part = slice(offset, size);
    std::vector<Row> rows(size / sizeof(Row));
    part.copy(reinterpret_cast<char*>(rows.data()), rows.size() * sizeof(Row));
    return rows;
  }

  template <class Row>
  std::vector<Row> rowsOf(unsigned type) const {
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type == type) return table<Row>(section.sh_offset, section.sh_size);
    }
    return {};
  }

  std::string name(size_t strings, size_t at) const { return &bytes_.at(sections.at(strings).sh_offset + at); }

  std::vector<Elf64_Shdr> sections;
  size_t sectionNames;

 private:
  std::string bytes_;
};

}  // namespace

Image readImage(const std::string& path) {
  const ElfFile file(path);
  const auto symbols = std::find_if(file.sections.begin(), file.sections.end(),
                                    [](const Elf64_Shdr& section) { return section.sh_type == SHT_SYMTAB; });
  if (symbols == file.sections.end()) throw std::runtime_error(path + " has no symbols");
  const auto relocations = file.rowsOf<Elf64_Rela>(SHT_RELA);

  Image image{path, {}, {}};
  std::map<std::string, size_t> shared;
  std::set<std::string> guarded;
  for (const Elf64_Sym& symbol : file.rowsOf<Elf64_Sym>(SHT_SYMTAB)) {
    if (symbol.st_size == 0 || symbol.st_shndx >= file.sections.size()) continue;
    const std::string name = file.name(symbols->sh_link, symbol.st_name);
    const Elf64_Shdr& section = file.sections[symbol.st_shndx];
    const std::string sectionName = file.name(file.sectionNames, section.sh_name);
    const int type = ELF64_ST_TYPE(symbol.st_info);
    if (type == STT_FUNC) image.functions.push_back(name);
    // The prelude's context, and the references to dynamic shared memory with their guards, are not the kernel's.
    const bool isOurs = name.find("cupola_own") != name.npos || name.rfind("_ZGV", 0) == 0 || name == "__tls_guard";
    // In a template such a reference keeps its own name, and only its guard tells it from a __shared__ variable.
    if (type == STT_TLS && name.rfind("_ZGV", 0) == 0) guarded.insert("_Z" + name.substr(4));
    if (type == STT_TLS && !isOurs) shared[name] = symbol.st_size;
    if (type != STT_OBJECT || (sectionName != ".data" && sectionName != ".bss")) continue;
    // An address means nothing in another library or process, so a variable that starts with one stays where it is.
    const bool holdsAddress = std::any_of(relocations.begin(), relocations.end(), [&](const Elf64_Rela& relocation) {
      return relocation.r_offset - symbol.st_value < symbol.st_size;
    });
    if (holdsAddress) continue;
    image.globals.push_back({name, symbol.st_value,
                             section.sh_type == SHT_NOBITS
                                 ? std::string(symbol.st_size, 0)
                                 : file.slice(section.sh_offset + symbol.st_value - section.sh_addr, symbol.st_size)});
  }
  for (const auto& [name, bytes] : shared) image.staticSharedBytes += guarded.count(name) ? 0 : bytes;
  return image;
}

Loaded load(const std::string& path) {
  auto* const entry = Library(path).get<const Entry*()>("cupolaEntry");
  Dl_info info;
  dladdr(reinterpret_cast<void*>(entry), &info);
  return {entry(), static_cast<char*>(info.dli_fbase)};
}

}  // namespace runner
