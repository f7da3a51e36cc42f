// C99 for a controller or a problem: see docs/codegen.md. Every function throws `Error` with the
// reason if it cannot do all that is asked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "dfgm/design.hpp"
#include "dfgm/io.hpp"
#include "dfgm/settings.hpp"
#include "sim/closed_loop.hpp"

namespace dfgm::codegen {

struct Options {
  std::string prefix{};  ///< of the files and of every public name
  /// Its precision, iterations, tolerance, warm_start and max_steps.
  Settings settings{};
  bool updates = false;  ///< a solver takes new P and A
};

/// Bytes are for a target that aligns a double to 8, as 32-bit ARM and x86-64 do.
struct Footprint {
  std::size_t ram = 0;   ///< of one instance
  std::size_t data = 0;  ///< constant
  std::size_t code = 0;  ///< an estimate, for a Cortex-M with a floating-point unit
  /// A bound on the additions, subtractions, multiplications and divisions of a step.
  std::uint64_t operations = 0;
  /// Those that float32 code does in float64 on top of them.
  std::uint64_t float64_operations = 0;
};

struct File {
  std::string name{};
  std::string text{};
};

struct Code {
  std::string prefix{};
  std::vector<File> files{};  ///< the header, the source, the self-test and the MEX gateway
  std::size_t variables = 0;
  std::size_t rows = 0;
  std::string method{};  ///< in words
  Footprint footprint{};
  std::size_t samples = 0;           ///< of the self-test
  std::vector<std::string> notes{};  ///< what the user should know, a sentence each
};

/// The self-test replays the scenario, or else steps of the reference.
Code generate(const Design& design, const std::optional<sim::Scenario>& scenario,
              const Options& options);
Code generate(const io::Sequence& sequence, const Options& options);

/// From one controller file, or from problem files, into `folder`. An empty prefix is the first
/// file's stem.
Code generate_files(const std::vector<std::filesystem::path>& inputs,
                    const std::filesystem::path& folder, Options options);

/// Makes the folder if need be. It replaces only files that it wrote, and those only once all the
/// new ones are complete.
void save(const Code& code, const std::filesystem::path& folder);

}  // namespace dfgm::codegen
