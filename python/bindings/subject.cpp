// A controller file's contents, from a file or from dicts with its keys, and back. Both ways go
// through the file's own reader and writer, so that keys, forms and messages are the same.
#include <string>
#include <utility>

#include "arrays.hpp"
#include "design/loops/subject.hpp"
#include "io/controller_file.hpp"
#include "io/toml_node.hpp"
#include "mpc/core.hpp"
#include "settings.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

using design::Subject;
using io::TomlNode;

std::string utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<std::size_t>(size)};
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

Subject subject_in(const io::ControllerFile& file) {
  return {file.design, file.scenario.value_or(sim::Scenario{}), file.variation, file.sources};
}

Subject subject_from_file(nb::handle path) {
  const std::filesystem::path file = path_of("path", path);
  return without_gil([&] {
    const io::ControllerFile read = io::read_controller_file(file);
    // Some faults show only in building, and later nothing knows their line.
    read.locating([&] { const mpc::Core trial(read.design, {.backend = Backend::cpu}); });
    return subject_in(read);
  });
}

/// Also checks what only closed loops need.
Subject subject_for_loops(nb::handle path) {
  const std::filesystem::path file = path_of("controller", path);
  return without_gil([&] { return design::load_subject(file); });
}

/// `caller` starts each message.
Subject subject_from_tables(const nb::dict& tables, const char* caller) {
  const io::TomlTable document = io::TomlTable::of(node_of(tables), caller);
  return without_gil([&] {
    if (document.has("plant") && !document.has("simulation")) {
      document.refuse("plant", "needs a simulation with steps; or pass it to simulate");
    }
    Subject subject = subject_in(io::read_controller_file(document, {}));
    std::erase(subject.sources, std::filesystem::path());
    return subject;
  });
}

nb::object subject_tables(const Subject& subject) {
  return value_of(without_gil([&] {
    return io::parse_toml(
        io::format_controller_file(subject.design, subject.scenario, subject.variation), "design");
  }));
}

void save_subject_as(const Subject& subject, nb::handle path) {
  const std::filesystem::path file = path_of("path", path);
  without_gil([&] { design::save_subject(file, subject); });
}

}  // namespace

void add_subject(nb::module_& module) {
  nb::class_<Subject>(module, "Subject")
      .def_static("from_file", subject_from_file, nb::arg("path").none())
      .def_static("for_loops", subject_for_loops)
      .def_static("from_tables", subject_from_tables)
      .def("steps", [](const Subject& subject) { return subject.scenario.steps; })
      .def("tables", subject_tables)
      .def("save", save_subject_as, nb::arg("path").none());
}

}  // namespace dfgm::python
