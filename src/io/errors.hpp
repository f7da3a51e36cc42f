#pragma once

#include <fmt/format.h>

#include <new>
#include <string_view>
#include <utility>

#include "dfgm/error.hpp"

namespace dfgm::io {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

/// Runs `work`, and puts "`place`: " before the message of any error.
template <class Work>
auto within(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    fail("{}: {}", place, error.what());
  } catch (const std::bad_alloc&) {
    fail("{}: out of memory", place);
  }
}

inline void require_between(std::string_view name, std::size_t value, std::size_t least,
                            std::size_t most) {
  if (value < least || value > most)
    fail("{} is {}, but must be from {} to {}", name, value, least, most);
}

}  // namespace dfgm::io
