// A controller file's contents, from a file or from dicts with its keys, and back. Both ways go
// through the file's own reader and writer, so that keys, forms and messages are the same.
#include <string>

#include "arrays.hpp"
#include "io/controller_file.hpp"
#include "settings.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

using io::Specification;
using io::TomlNode;

std::string utf8_of(nb::handle text) {
  const auto bytes = nb::borrow<nb::bytes>(text.attr("encode")());
  return {bytes.c_str(), bytes.size()};
}

/// Takes what `_tables.plain` gives.
TomlNode node_of(nb::handle value) {
  using Type = TomlNode::Type;
  if (PyFloat_Check(value.ptr())) return {.type = Type::real, .number = nb::cast<double>(value)};
  if (PyLong_Check(value.ptr())) {
    return {.type = PyBool_Check(value.ptr()) ? Type::flag : Type::integer,
            .number = PyLong_AsDouble(value.ptr()),
            .integer = PyLong_AsLongLong(value.ptr())};
  }
  if (nb::isinstance<nb::str>(value)) return {.type = Type::text, .text = utf8_of(value)};
  TomlNode node{.type = nb::isinstance<nb::dict>(value) ? Type::table : Type::list};
  node.children.reserve(nb::len(value));
  for (const nb::handle entry : value) {
    if (node.type == Type::list) {
      node.children.push_back(node_of(entry));
    } else {
      node.children.emplace_back(node_of(value[entry])).key = utf8_of(entry);
    }
  }
  return node;
}

nb::object value_of(const TomlNode& node) {
  using Type = TomlNode::Type;
  if (node.type == Type::real) return nb::float_(node.number);
  if (node.type == Type::integer) return nb::int_(node.integer);
  if (node.type == Type::flag) return nb::bool_(node.integer != 0);
  if (node.type == Type::matrix)
    return node.matrix.rows() == 1 ? to_array(node.matrix.row(0)) : to_array(node.matrix);
  if (node.type == Type::list) {
    nb::list list;
    for (const TomlNode& child : node.children) list.append(value_of(child));
    return list;
  }
  if (node.type != Type::table) return to_str(node.text);
  nb::dict table;
  for (const TomlNode& child : node.children) table[to_str(child.key)] = value_of(child);
  return table;
}

template <Specification (*read)(const std::filesystem::path&)>
Specification spec_from_file(nb::handle path) {
  const std::filesystem::path file = path_of("path", path);
  return without_gil([&] { return read(file); });
}

/// `caller` starts each message.
Specification spec_from_tables(const nb::dict& tables, const char* caller) {
  const io::TomlTable document = io::TomlTable::of(node_of(tables), caller);
  return without_gil([&] {
    if (document.has("plant") && !document.has("simulation")) {
      document.refuse("plant", "needs a simulation with steps; or pass it to simulate");
    }
    Specification spec = io::read_controller_file(document, {});
    std::erase(spec.sources, std::filesystem::path());
    return spec;
  });
}

nb::object spec_tables(const Specification& spec) { return value_of(io::controller_tables(spec)); }

void save_spec_as(const Specification& spec, nb::handle path) {
  const std::filesystem::path file = path_of("path", path);
  without_gil([&] { io::save_controller_file(file, spec); });
}

}  // namespace

void add_specification(nb::module_& module) {
  nb::class_<Specification>(module, "Specification")
      .def_static("from_file", spec_from_file<io::read_controller_file>, nb::arg("path").none())
      .def_static("for_loops", spec_from_file<io::read_for_loops>)
      .def_static("from_tables", spec_from_tables)
      .def("steps", [](const Specification& spec) { return spec.scenario.steps; })
      .def("tables", spec_tables)
      .def("save", save_spec_as, nb::arg("path").none());
}

}  // namespace dfgm::python
