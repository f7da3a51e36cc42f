#pragma once

#include <string>
#include <vector>

#include "dfgm/error.hpp"
#include "dfgm/io.hpp"
#include "flags.hpp"
#include "progress.hpp"

namespace dfgm::cli {

io::Sequence read_problem_files(const Files& files);

/// "a.npz and 2 more files: 33 variables, 99 rows (12 soft), 500 samples"
std::string describe_problem(const Files& files, const io::Sequence& sequence);

/// Returns `make()`. Its errors name the first file, as all of them hold the same matrices.
template <class Make>
auto set_up(const Files& files, const Make& make) {
  const ProgressLine progress("setting up");
  try {
    return make();
  } catch (const Error& error) {
    throw Error("cannot set up " + files.front().string() + ": " + error.what());
  }
}

}  // namespace dfgm::cli
