// A problem as a dict of keywords, and back.
#pragma once

#include <string_view>
#include <vector>

#include "dfgm/problem.hpp"
#include "module.hpp"

namespace dfgm::python {

/// Some fields of a problem. None empties one.
class ProblemChanges {
 public:
  explicit ProblemChanges(const nb::dict& keywords);
  /// Needs no GIL, and works once.
  Problem applied_to(Problem problem);

 private:
  Problem values_;
  std::vector<std::string_view> given_;
};

nb::dict to_dict(const Problem& problem);

}  // namespace dfgm::python
