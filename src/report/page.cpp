#include "io/errors.hpp"
#include "io/files.hpp"
#include "report/content.hpp"
#include "report/style.hpp"

namespace dfgm::report {

std::string format_page(const Page& page) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}<footer>Made by dfgm</footer>
</body>
</html>
)",
                     escaped(page.title), style_sheet, page.body.markup);
}

void check_page_path(const std::filesystem::path& path) {
  io::within(io::display_name(path), [&] {
    const std::string extension = io::extension_of(path);
    if (extension != ".html" && extension != ".htm") io::fail("a report's name must end in .html");
    io::check_replaceable(path);
  });
}

void save_page(const std::filesystem::path& path, const Page& page) {
  io::save_bytes(path, format_page(page));
}

}  // namespace dfgm::report
