// What a command says, written once for both a page and a terminal. Whatever is passed as a string
// is text, and is made safe for each.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace dfgm::report {

struct Content {
  std::string markup{};
  std::string text{};  ///< lines for a terminal

  Content& operator+=(const Content& more) {
    markup += more.markup;
    text += more.text;
    return *this;
  }
  friend Content operator+(Content first, const Content& second) { return first += second; }
};

/// Safe between tags and in a quoted attribute.
std::string escaped(std::string_view text);
/// One line, with nothing that a terminal would obey. The control characters that JSON must escape
/// become blanks, and the others JSON's escapes, so a JSON text keeps its meaning.
std::string without_controls(std::string_view text);

/// A line of a summary: the label, then the text in a column of its own.
Content field(std::string_view label, std::string_view text);
Content paragraph(std::string_view text);

enum class Tone { good, neutral, bad };
/// A sentence that stands out.
Content notice(Tone tone, std::string_view text);
/// One of a list, with a label before it and any remark under it.
Content labelled_notice(Tone tone, std::string_view label, std::string_view text,
                        std::string_view remark = {});

/// The first row is the header; without another, nothing shows. The first column goes to the left,
/// the others to the right.
using Table = std::vector<std::vector<std::string>>;
Content table(const Table& rows);

// The rest shows only on a page.

Content heading(std::string_view text);
Content caption(std::string_view text);
/// A chart under its title. `remark` says what the picture cannot show.
Content figure(std::string_view title, std::string_view unit, const Content& chart,
               std::string_view remark);
/// Figures in as many columns as fit.
Content grid(const Content& figures);
/// In two columns, for a few figures.
Content roomy_grid(const Content& figures);
/// A narrow column beside a wide one.
Content side_by_side(const Content& narrow, const Content& wide);
/// Closed until the reader opens it; a browser does not lay it out before.
Content folded(std::string_view title, std::string_view remark, const Content& content);
/// An entry of a legend. `style` holds classes of the style sheet.
Content legend_key(std::string_view name, std::string_view style);

/// One HTML file that needs nothing else: no script, no font, no network.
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
