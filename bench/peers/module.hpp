#pragma once

#include <dlfcn.h>

#include <string>

#include "contender.hpp"
#include "dfgm/error.hpp"

namespace dfgm::peers {

/// A module keeps its symbols to itself, so that no peer shares Eigen's code or flags with dfgm.
template <class Function>
Function* function_in(const std::string& path, const char* name) {
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const symbol = module == nullptr ? nullptr : dlsym(module, name);
  if (symbol == nullptr) throw Error(dlerror());
  return reinterpret_cast<Function*>(symbol);
}

inline void add_module_entries(const std::string& path, const Sequence& sequence,
                               Entries& entries) {
  function_in<decltype(add_peer_entries)>(path, "add_peer_entries")(sequence, entries);
}

}  // namespace dfgm::peers
