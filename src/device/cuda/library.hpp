// NVIDIA's libraries are loaded when first needed, so that a program starts without them.
#pragma once

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <climits>
#include <initializer_list>
#include <string>

#include "dfgm/error.hpp"

namespace dfgm::cuda {

class Library {
 public:
  /// Takes the first of `names` that loads, and keeps it for good. Throws `Error`.
  Library(std::initializer_list<std::string> names, std::string_view remedy)
      : name_(*names.begin()), remedy_(remedy) {
    for (const std::string& name : names) {
      if (handle_ == nullptr) handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    }
    if (handle_ == nullptr) throw Error(fmt::format("{} could not be loaded: {}", name_, remedy_));
  }

  template <class Pointer>
  Pointer find(const char* symbol) const {
    void* address = dlsym(handle_, symbol);
    if (address == nullptr) throw Error(fmt::format("{} lacks {}: {}", name_, symbol, remedy_));
    return reinterpret_cast<Pointer>(address);
  }

  /// Loads a file from this library's folder, if it is there.
  void load_neighbour(const std::string& file) const {
    std::array<char, PATH_MAX> folder{};
    if (dlinfo(handle_, RTLD_DI_ORIGIN, folder.data()) != 0) return;
    dlopen(fmt::format("{}/{}", folder.data(), file).c_str(), RTLD_NOW | RTLD_LOCAL);
  }

 private:
  std::string name_, remedy_;
  void* handle_ = nullptr;
};

}  // namespace dfgm::cuda

// Declares a member that points to a function of the member `library`. The headers rename some
// functions, as cuMemAlloc to cuMemAlloc_v2, and the second macro sees the new name.
#define DFGM_IMPORT(name) DFGM_IMPORT_RENAMED(name)
#define DFGM_IMPORT_RENAMED(name) \
  decltype(&::name) name = library.find<decltype(&::name)>(#name)  // NOLINT(*-macro-parentheses)
