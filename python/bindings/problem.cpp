// A problem as a dict of keywords, and back.
#include <utility>

#include "arrays.hpp"
#include "io/errors.hpp"
#include "solver.hpp"

namespace dfgm::python {
namespace {

/// The table with None for each key that it lacks. Refuses any other key.
template <class... Keys>
nb::object completed(const std::string& name, nb::handle table, Keys... keys) {
  return nb::module_::import_("dfgm._tables").attr("completed")(name.c_str(), table, keys...);
}

void read(const char* name, nb::handle value, Matrix& part) { part = matrix_of(name, value); }
void read(const char* name, nb::handle value, Vector& part) { part = vector_of(name, value); }

void read(const char* name, nb::handle value, std::vector<std::size_t>& part) {
  part = nb::cast<std::vector<std::size_t>>(
      nb::module_::import_("dfgm._arrays").attr("row_indices")(name, value));
}

AffineMap map_of(const std::string& name, nb::handle table) {
  const nb::object map = completed(name, table, "offset", "gain");
  return {vector_of(name + ".offset", map["offset"]), matrix_of(name + ".gain", map["gain"])};
}

void read(const std::string& name, nb::handle value, std::optional<ParameterMaps>& part) {
  const nb::object maps = completed(name, value, "q", "l", "u", "learned_start");
  part = {map_of(name + ".q", maps["q"]), map_of(name + ".l", maps["l"]),
          map_of(name + ".u", maps["u"])};
  const std::string start = name + ".learned_start";
  const nb::object network = completed(start, maps["learned_start"], "format", "layers");
  const nb::object format = network["format"];
  if (!format.is_none() && !format.equal(nb::int_(1))) {
    io::fail("{}.format is {}, but this version of dfgm reads only 1", start,
             nb::str(format).c_str());
  }
  if (network["layers"].is_none()) return;
  std::vector<AffineMap>& layers = part->learned_start.layers;
  for (const nb::handle layer : nb::object(network["layers"])) {
    layers.push_back(map_of(fmt::format("{}.layers[{}]", start, layers.size()), layer));
  }
}

nb::dict map_table(const AffineMap& map) {
  nb::dict table;
  table["offset"] = to_array(map.offset);
  table["gain"] = to_array(map.gain);
  return table;
}

nb::object parameter_table(const ParameterMaps& maps) {
  nb::list layers;
  for (const AffineMap& layer : maps.learned_start.layers) layers.append(map_table(layer));
  nb::dict table;
  table["q"] = map_table(maps.q);
  table["l"] = map_table(maps.l);
  table["u"] = map_table(maps.u);
  table["learned_start"] = nb::dict();
  table["learned_start"]["layers"] = layers;
  return table;
}

}  // namespace

ProblemChanges changes_of(const nb::dict& keywords) {
  ProblemChanges changes;
  const auto take = [&]<class Part>(const char* name, Part Problem::*part) {
    if (!keywords.contains(name)) return;
    Part value;
    if (!keywords[name].is_none()) read(name, keywords[name], value);
    changes.push_back([part, given = std::move(value)](Problem& problem) mutable {
      problem.*part = std::move(given);
    });
  };
  take("P", &Problem::P);
  take("A", &Problem::A);
  take("soft_linear", &Problem::soft_linear);
  take("soft_quadratic", &Problem::soft_quadratic);
  take("equalities", &Problem::equalities);
  take("parameters", &Problem::parameters);
  if (changes.size() < keywords.size())  // then this raises
    completed("update", keywords, "P", "A", "soft_linear", "soft_quadratic", "equalities",
              "parameters");
  return changes;
}

nb::dict to_dict(const Problem& problem) {
  nb::dict keywords;
  keywords["P"] = to_array(problem.P);
  keywords["A"] = to_array(problem.A);
  keywords["soft_linear"] = to_array(problem.soft_linear);
  keywords["soft_quadratic"] = to_array(problem.soft_quadratic);
  keywords["equalities"] = problem.equalities;
  keywords["parameters"] = problem.parameters ? parameter_table(*problem.parameters) : nb::none();
  return keywords;
}

}  // namespace dfgm::python
