// dfgm.codegen
#include "codegen/codegen.hpp"

#include "arrays.hpp"
#include "io/controller_file.hpp"
#include "module.hpp"
#include "settings.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

nb::dict codegen_fields(const codegen::Code& code) {
  nb::list files;
  nb::list notes;
  for (const codegen::File& file : code.files) files.append(to_str(file.name));
  for (const std::string& note : code.notes) notes.append(to_str(note));
  nb::dict fields;
  fields["prefix"] = to_str(code.prefix);
  fields["files"] = files;
  fields["variables"] = code.variables;
  fields["rows"] = code.rows;
  fields["ram_bytes"] = code.footprint.ram;
  fields["data_bytes"] = code.footprint.data;
  fields["code_bytes"] = code.footprint.code;
  fields["operations"] = code.footprint.operations;
  fields["float64_operations"] = code.footprint.float64_operations;
  fields["samples"] = code.samples;
  fields["notes"] = notes;
  return fields;
}

codegen::Options codegen_options(const nb::bytes& prefix, bool updates, const nb::dict& keywords) {
  return {{prefix.c_str(), prefix.size()}, settings_of(keywords), updates};
}

nb::dict codegen_spec(const io::Specification& spec, nb::handle target, const nb::bytes& prefix,
                      bool updates, const nb::dict& keywords) {
  const codegen::Options options = codegen_options(prefix, updates, keywords);
  const std::filesystem::path folder = path_of("folder", target);
  return codegen_fields(without_gil([&] {
    codegen::Code code = codegen::generate(spec.design, spec.scenario, options);
    codegen::save(code, folder);
    return code;
  }));
}

nb::dict codegen_files(const nb::list& sources, nb::handle target, const nb::bytes& prefix,
                       bool updates, const nb::dict& keywords) {
  const codegen::Options options = codegen_options(prefix, updates, keywords);
  const std::filesystem::path folder = path_of("folder", target);
  std::vector<std::filesystem::path> inputs;
  for (const nb::handle source : sources) inputs.push_back(path_of("source", source));
  return codegen_fields(
      without_gil([&] { return codegen::generate_files(inputs, folder, options); }));
}

}  // namespace

void add_codegen(nb::module_& module) {
  module.def("codegen_spec", codegen_spec);
  module.def("codegen_files", codegen_files);
}

}  // namespace dfgm::python
