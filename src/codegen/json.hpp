#pragma once

#include "codegen/codegen.hpp"
#include "report/json.hpp"

namespace dfgm::codegen {

/// What the command and Python tell of code that was saved in `folder`.
inline report::Json summary_json(const Code& code, const std::filesystem::path& folder) {
  report::Json paths;
  for (const File& file : code.files) paths.push_back((folder / file.name).string());
  const Footprint& footprint = code.footprint;
  return {{"prefix", code.prefix},
          {"files", paths},
          {"variables", code.variables},
          {"rows", code.rows},
          {"ram_bytes", footprint.ram},
          {"data_bytes", footprint.data},
          {"code_bytes", footprint.code},
          {"operations", footprint.operations},
          {"float64_operations", footprint.float64_operations},
          {"samples", code.samples},
          {"notes", code.notes}};
}

}  // namespace dfgm::codegen
