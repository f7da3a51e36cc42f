#include <algorithm>
#include <cmath>

#include "io/arrays.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/model_table.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

/// The names in the file that are among the `words`, whatever their case and underscores.
std::vector<std::string> names_like(const Arrays& arrays, std::string_view words) {
  std::vector<std::string> names = arrays.names();
  std::erase_if(names, [&](const std::string& name) {
    return !arrays.has(name) || !is_among(words, bare_name(name));
  });
  return names;
}

constexpr std::string_view time_words = "ts dt tsam sampletime samplingtime";
constexpr std::string_view delay_words =
    "inputdelay outputdelay internaldelay iodelay iodelaymatrix delay deadtime";

/// True means discrete with no sample time, as MATLAB's −1 does.
double sample_time_named(const Arrays& arrays, const std::string& name) {
  const Array& array = arrays.entries().find(name)->second;
  if (array.is_boolean && entry_count(array.shape) == 1 && array.read()(0, 0) != 0) return -1;
  if (entry_count(arrays.at(name).shape) != 1) fail("{} must be one number", name);
  return arrays.values(name)(0, 0);
}

void read_matrices(const Arrays& arrays, Model& model) {
  const bool lower = !arrays.has("A") && arrays.has("a");
  const auto read = [&](std::string name, std::size_t rows, std::size_t cols) -> Matrix {
    if (lower) name = lower_case(name);
    if (!arrays.has(name)) return {};
    Matrix values = arrays.values(name);
    const bool is_bare_zero = values == Matrix(1, 1) && rows > 0 && cols > 0;
    if (is_bare_zero) return {rows, cols};
    return arrays.at(name).shape.size() < 2 ? oriented(std::move(values), rows, cols) : values;
  };
  model.A = read("A", 0, 0);
  if (model.A.empty()) fail("A is missing; a model file holds the matrices A, B and C");
  model.B = read("B", model.A.rows(), 0);
  model.C = read("C", 0, model.A.rows());
  model.D = read("D", model.C.rows(), model.B.cols());
  model.E = read("E", model.A.rows(), 0);
  model.F = read("F", model.C.rows(), model.E.cols());
  model.offset = copy_of(entries(read("offset", model.A.rows(), 1)));

  const char* stray = lower ? "D" : "d";
  if (model.D.empty() && arrays.has(stray) && arrays.at(stray).rows() == model.C.rows() &&
      arrays.at(stray).cols() == model.B.cols() && any_nonzero(entries(arrays.values(stray)))) {
    fail(
        "{} looks like the feed-through, but is not in the case of the other matrices; rename or "
        "remove it",
        stray);
  }
}

void read_timing(const Arrays& arrays, ModelFile& file) {
  std::optional<double> time;
  for (const std::string& name : names_like(arrays, time_words)) {
    const double value = sample_time_named(arrays, name);
    if (!std::isfinite(value) || (value < 0 && value != -1)) {
      fail("{} is {}, but must be a sample time, or 0 for a continuous model", name, value);
    }
    if (time && *time != value) fail("holds two sample times, {} and {}; remove one", *time, value);
    time = value;
  }
  file.model.sample_time = std::max(time.value_or(0), 0.0);
  if (time) file.is_continuous = *time == 0;
  file.model.continuous = time == 0.0 || (arrays.lists("dt") && !arrays.has("dt"));
  if (file.model.continuous && file.is_continuous == false) {
    fail("dt is None, as in a continuous model, but there is a sample time too; remove one");
  }
  if (arrays.has("continuous")) {
    fail("holds continuous, which belongs in the controller file; here, a Ts of 0 says the same");
  }
}

void read_delays(const Arrays& arrays, ModelFile& file) {
  for (const std::string& name : names_like(arrays, delay_words)) {
    const Matrix delays = arrays.values(name);
    if (name != "input_delay" && !any_nonzero(entries(delays))) continue;
    // Without Ts, the unit of InputDelay is unknown.
    const bool is_matlabs = name == "InputDelay" && file.is_continuous.has_value();
    if (name != "input_delay" && (!is_matlabs || arrays.has("input_delay"))) {
      fail(
          "{} cannot be used: a model has one delay for each input. Give it as input_delay, in "
          "seconds, or as MATLAB's InputDelay with Ts",
          name);
    }
    file.model.input_delay = copy_of(entries(delays));
    file.delay_in_samples = is_matlabs && file.is_continuous == false;
  }
}

/// A sample time or a delay beside the model's struct may or may not be the model's.
void check_outside(const Arrays& all, const std::string& prefix, const ModelFile& file) {
  const auto refuse = [&](const std::string& name) {
    fail("{} is outside the model's struct; make it {}{}, or remove it", name, printable(prefix),
         name);
  };
  for (const std::string& name : names_like(all, delay_words)) {
    if (any_nonzero(entries(all.values(name)))) refuse(name);
  }
  for (const std::string& name : names_like(all, time_words)) {
    if (file.is_continuous != true && sample_time_named(all, name) == 0) refuse(name);
  }
}

}  // namespace

ModelFile read_model_file(const std::filesystem::path& path) {
  return within(display_name(path), [&] {
    const Arrays all = read_arrays(path);
    const std::string prefix = all.prefix_of({"A", "a"});
    const Arrays arrays = all.under(prefix);
    ModelFile file;
    read_matrices(arrays, file.model);
    read_timing(arrays, file);
    read_delays(arrays, file);
    for (const char* key : {"state_operating_point", "reduce_to"}) {
      if (arrays.has(key)) fail("holds {}, which belongs in the controller file", key);
    }
    if (!prefix.empty()) check_outside(all, prefix, file);
    return file;
  });
}

}  // namespace dfgm::io
