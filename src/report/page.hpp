// One HTML file that needs nothing else: no script, no font, no network.
#pragma once

#include <filesystem>
#include <string>

#include "report/content.hpp"

namespace dfgm::report {

struct Page {
  std::string title{};
  Content body{};
};

std::string format_page(const Page& page);

/// Throws `Error` unless `path` ends in .html or .htm and can be written. Touches nothing that is
/// there, so call it before long work.
void check_page_path(const std::filesystem::path& path);

/// Replaces an existing file only once the new one is complete. Errors name the file.
void save_page(const std::filesystem::path& path, const Page& page);

}  // namespace dfgm::report
