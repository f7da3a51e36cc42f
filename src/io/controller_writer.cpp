// Writes a controller file, and the MAT file beside it that holds its big matrices.
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "io/controller_file.hpp"
#include "io/errors.hpp"
#include "io/files.hpp"
#include "io/npy.hpp"
#include "io/text.hpp"
#include "mpc/complete.hpp"

namespace dfgm::io {
namespace {

constexpr std::size_t most_inline_entries = 64;

template <class Value>
TomlNode node_of(const Value& value);

/// Leaves out what is 0, false or empty, unless it is to be stated.
void put(TomlNode& table, std::string_view key, const auto& value, Form form = {}) {
  if constexpr (requires { value.has_value(); }) {
    if (value) put(table, key, *value, Form::stated);
  } else {
    TomlNode node = node_of(value);
    node.key = key;
    const bool is_blank = node.integer == 0 && node.number == 0 && node.text.empty() &&
                          node.matrix.empty() && node.children.empty();
    if (!is_blank || form == Form::stated) table.children.push_back(std::move(node));
  }
}

template <class Value>
TomlNode node_of(const Value& value) {
  using Type = TomlNode::Type;
  if constexpr (std::is_integral_v<Value>) {
    return {.type = std::is_same_v<Value, bool> ? Type::flag : Type::integer,
            .integer = static_cast<std::int64_t>(value)};
  } else if constexpr (std::is_same_v<Value, double>) {
    return {.type = Type::real, .number = value};
  } else if constexpr (std::is_enum_v<Value>) {
    const auto index = static_cast<std::size_t>(value);
    return node_of(std::string(index < names_of(value).size() ? names_of(value)[index] : ""));
  } else if constexpr (std::is_same_v<Value, std::string>) {
    return {.type = Type::text, .text = value};
  } else if constexpr (std::is_same_v<Value, Vector>) {
    return {.type = Type::matrix, .matrix = matrix_from(value, 1, value.size())};
  } else if constexpr (std::is_same_v<Value, Matrix>) {
    return {.type = Type::matrix, .matrix = value};
  } else if constexpr (HasFields<Value>) {
    TomlNode table;
    for_each_field(value, [&](const char* key, const auto& field, Per /*per*/ = {},
                              Form form = {}) { put(table, key, field, form); });
    return table;
  } else {
    TomlNode list{.type = Type::list};
    for (const auto& entry : value) list.children.push_back(node_of(entry));
    return list;
  }
}

/// With its defaults written out, as a reader would take some of them from the design's model.
Model explicit_plant(const Model& given, const Model& model) {
  Model plant = mpc::completed(given, "plant");
  if (!model.offset.empty()) plant.offset.resize(plant.A.rows());
  for (const auto member : {&Model::inputs, &Model::outputs, &Model::disturbances}) {
    Vector levels = std::move((plant.*member).operating_point);
    plant.*member = given.*member;
    (plant.*member).operating_point = std::move(levels);
  }
  return plant;
}

uLong checksum_of(std::span<const OutputArray> arrays) {
  uLong sum = 0;
  for (const OutputArray& array : arrays) {
    const std::string bytes = array.name + format_npy(array);
    sum = crc32_z(sum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  return sum;
}

bool file_holds(const std::filesystem::path& path, std::span<const OutputArray> arrays) {
  try {
    const Arrays stored = read_arrays(path);
    return std::ranges::all_of(arrays, [&](const OutputArray& array) {
      const OutputArray found = OutputArray::of(array.name, stored.values(array.name));
      return found.shape == array.shape && found.values == array.values;
    });
  } catch (const Error&) {
    return false;
  }
}

/// Collects those below a node, whose path is `name`, as in "limits_combinations1".
void find_big_matrices(TomlNode& node, const std::string& name, std::vector<TomlNode*>& found,
                       std::vector<OutputArray>& arrays) {
  if (node.matrix.rows() > 1 && entries(node.matrix).size() > most_inline_entries) {
    found.push_back(&node);
    arrays.push_back(OutputArray::of(name, node.matrix));
  }
  for (std::size_t number = 1; TomlNode & child : node.children) {
    const std::string part = child.key.empty() ? std::to_string(number++)
                             : name.empty()    ? child.key
                                               : '_' + child.key;
    find_big_matrices(child, name + part, found, arrays);
  }
}

struct ArraysFile {
  std::filesystem::path path{};
  std::vector<OutputArray> arrays{};  ///< to be written; none if the file has them already
};

/// Replaces each big matrix by "FILE:ARRAY". For "c.toml" the file is "c-arrays.mat", unless one of
/// that name holds anything else, which a renamed controller file may still need. Then its name
/// gets a checksum of the values. So do those of the arrays, so that no other file can stand in.
ArraysFile take_big_matrices(TomlNode& root, const std::filesystem::path& controller_file) {
  ArraysFile file;
  std::vector<TomlNode*> taken;
  find_big_matrices(root, "", taken, file.arrays);
  if (taken.empty()) return file;
  uLong tag = checksum_of(file.arrays);
  for (OutputArray& array : file.arrays) array.name += fmt::format("_{:08x}", tag);

  // The name must survive in TOML, whose reader takes a backslash for a folder.
  std::string stem = to_utf8(code_points(controller_file.stem().string())) + "-arrays";
  std::ranges::replace(stem, '\\', '_');
  file.path = controller_file.parent_path() / (stem + ".mat");
  std::error_code absent;
  const auto is_taken = [&] { return exists(std::filesystem::symlink_status(file.path, absent)); };
  while (is_taken() && !file_holds(file.path, file.arrays)) {
    file.path.replace_filename(fmt::format("{}-{:08x}.mat", stem, tag++));
  }
  for (std::size_t i = 0; i < taken.size(); ++i) {
    *taken[i] = {.type = TomlNode::Type::text,
                 .key = taken[i]->key,
                 .text = file.path.filename().string() + ":" + file.arrays[i].name};
  }
  if (is_taken()) file.arrays.clear();
  return file;
}

/// Empty if there is no file, or that is no longer TOML.
std::string original_text(const Specification& spec) {
  if (spec.sources.empty() || extension_of(spec.sources.front()) != ".toml") return {};
  try {
    std::string text = read_text(spec.sources.front());
    parse_toml(text, {});
    return text;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

TomlNode controller_tables(Specification spec) {
  Design& design = spec.design;
  sim::Scenario& scenario = spec.scenario;
  design.weights.terminal = mpc::terminal_of(design);
  TomlNode root = node_of(design);
  put(root.children.front(), "reduce_to", design.reduce_to);
  root.children.insert(root.children.begin(), node_of(controller_format))->key = "format";
  if (scenario.steps > 0) {
    if (scenario.seed > std::numeric_limits<std::int64_t>::max()) {
      fail("the seed {} is past the largest integer of TOML", scenario.seed);
    }
    if (!design.estimator) scenario.initial_estimate.clear();
    put(root, "simulation", scenario);
    if (scenario.plant) put(root, "plant", explicit_plant(*scenario.plant, design.model));
  }
  if (!design.learned_start.layers.empty()) {
    TomlNode& table = root.children.emplace_back(TomlNode{.key = "learned_start"});
    put(table, "format", learned_start_format);
    put(table, "layers", design.learned_start.layers);
  }
  if (spec.variation && spec.variation->changes == sim::Variation{}.changes) {
    spec.variation->changes = 0;  // so that it is left out
  }
  put(root, "campaign", spec.variation);
  return root;
}

void check_controller_path(const std::filesystem::path& path) {
  within(display_name(path), [&] {
    if (extension_of(path) != ".toml") fail("the name of a controller file must end in .toml");
    check_replaceable(path);
  });
}

void save_controller_file(const std::filesystem::path& path, const Specification& spec) {
  check_controller_path(path);
  const std::string original = original_text(spec);
  within(display_name(path), [&] {
    TomlNode root = controller_tables(spec);
    const ArraysFile beside = take_big_matrices(root, path);
    std::string text = format_toml(root);
    if (original.find('#') != std::string::npos) text = with_comments_of(original, text);
    replace_file(path, [&](const std::filesystem::path& temporary) {
      write_bytes(temporary, text);
      if (!beside.arrays.empty()) write_arrays(beside.path, beside.arrays);
    });
  });
}

}  // namespace dfgm::io
