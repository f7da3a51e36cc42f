// Where failures become codes and messages. Nothing here allocates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <new>

#include "dfgm/dfgm.h"
#include "dfgm/error.hpp"
#include "dfgm/result.hpp"

namespace dfgm::c_api {

/// One of the caller's arrays, and its name in dfgm.h.
struct Array {
  const char* name;
  const double* data;
  std::size_t length;
};

/// Why the last call on a handle failed. It is not thread-local: a library that is loaded at run
/// time has little room for such data.
class Message {
 public:
  [[nodiscard]] const char* text() const noexcept { return text_.data(); }

  dfgm_code fail(dfgm_code code, const char* reason) noexcept {
    if (std::snprintf(text_.data(), text_.size(), "%s", reason) >= static_cast<int>(text_.size())) {
      // Ends before the last character, which may have lost some of its UTF-8 bytes.
      std::size_t end = text_.size() - 2;
      while (end > 0 && (static_cast<unsigned char>(text_[end]) & 0xC0U) == 0x80U) --end;
      text_[end] = '\0';
    }
    return code;
  }

  dfgm_code refuse_null(const char* name) noexcept {
    std::snprintf(text_.data(), text_.size(), "%s is NULL", name);
    return DFGM_ERROR_ARGUMENT;
  }

  /// Whether the array has from `least` to `most` rows of `width` entries; says why if not.
  bool accepts(const Array& array, std::size_t width, std::size_t least = 1,
               std::size_t most = 1) noexcept {
    if (array.data == nullptr && array.length != 0) {
      refuse_null(array.name);
      return false;
    }
    if (array.length >= least * width && array.length <= most * width &&
        (array.length == 0 || array.length % width == 0)) {
      return true;
    }
    if (most > 1 && width > 0) {
      std::snprintf(text_.data(), text_.size(),
                    "%s has %zu entries, but must have %zu for each of 1 to %zu steps", array.name,
                    array.length, width, most);
    } else {
      std::snprintf(text_.data(), text_.size(), "%s has %zu entries, but must have %zu%s",
                    array.name, array.length, width, least == 0 ? " or none" : "");
    }
    return false;
  }

  /// Runs `work`. An `Error` that it throws gets the code `refusal`.
  template <class Work>
  dfgm_code guard(dfgm_code refusal, const Work& work) noexcept {
    try {
      work();
      return DFGM_OK;
    } catch (const Error& error) {
      return fail(refusal, error.what());
    } catch (const std::bad_alloc&) {
      return fail(DFGM_ERROR_MEMORY, "out of memory");
    } catch (const std::exception& error) {
      return fail(DFGM_ERROR_INTERNAL, error.what());
    } catch (...) {
      return fail(DFGM_ERROR_INTERNAL, "an unknown exception");
    }
  }

 private:
  std::array<char, 1024> text_{};
};

constexpr dfgm_status to_c(Status status) noexcept { return static_cast<dfgm_status>(status); }

static_assert(to_c(Status::solved) == DFGM_SOLVED);
static_assert(to_c(Status::budget_spent) == DFGM_BUDGET_SPENT);
static_assert(to_c(Status::infeasible) == DFGM_INFEASIBLE);
static_assert(to_c(Status::unbounded) == DFGM_UNBOUNDED);
static_assert(to_c(Status::invalid_input) == DFGM_INVALID_INPUT);
static_assert(to_c(Status::device_error) == DFGM_DEVICE_ERROR);

}  // namespace dfgm::c_api
