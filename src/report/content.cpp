#include "report/content.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace dfgm::report {
namespace {

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string division(std::string_view style, const std::string& markup) {
  return fmt::format("<div class='{}'>{}</div>\n", style, markup);
}

std::string notice_class(Tone tone) {
  return tone == Tone::neutral ? "notice" : tone == Tone::good ? "notice good" : "notice bad";
}

std::string line_of(std::string_view label, std::size_t width, std::string_view text) {
  return without_controls(fmt::format("{:<{}} {}", label, width, text)) + '\n';
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    switch (letter) {
      case '&': safe += "&amp;"; break;
      case '<': safe += "&lt;"; break;
      case '>': safe += "&gt;"; break;
      case '"': safe += "&quot;"; break;
      case '\'': safe += "&#39;"; break;
      default: safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

std::string without_controls(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // U+0080 to U+009F
      shown += fmt::format("\\u{:04x}", next);
      ++i;
    } else if (byte == 0x7F) {
      shown += "\\u007f";
    } else {
      shown += byte < ' ' ? ' ' : text[i];
    }
  }
  return shown;
}

Content field(std::string_view label, std::string_view text) {
  return {division("labelled", element("b", label) + element("span", text)),
          line_of(label, 11, text)};
}

Content paragraph(std::string_view text) {
  return {caption(text).markup, '\n' + without_controls(text) + '\n'};
}

Content notice(Tone tone, std::string_view text) {
  return {division(notice_class(tone), escaped(text)), paragraph(text).text};
}

Content labelled_notice(Tone tone, std::string_view label, std::string_view text,
                        std::string_view remark) {
  Content all{element("b", label) + element("span", text), line_of(label, 21, text)};
  if (!remark.empty()) all += {element("p", remark), line_of("", 21, remark)};
  return {division(notice_class(tone) + " labelled", all.markup), all.text};
}

Content table(const Table& rows) {
  if (rows.size() < 2) return {};
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  Content all{"<table>", "\n"};
  for (const auto& row : rows) {
    std::string line = fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t j = 1; j < row.size(); ++j) line += fmt::format("  {:>{}}", row[j], widths[j]);
    std::string cells;
    for (const std::string& cell : row) cells += element(&row == rows.data() ? "th" : "td", cell);
    all += {"<tr>" + cells + "</tr>\n", without_controls(line) + '\n'};
  }
  return {division("card", all.markup + "</table>"), all.text};
}

Content heading(std::string_view text) { return {element("h2", text) + '\n'}; }

Content caption(std::string_view text) { return {element("p", text) + '\n'}; }

Content figure(std::string_view title, std::string_view unit, const Content& chart,
               std::string_view remark) {
  return {fmt::format("<figure><figcaption>{} {}{}</figcaption>{}</figure>\n", element("b", title),
                      element("span", unit), remark.empty() ? "" : element("small", remark),
                      chart.markup)};
}

Content grid(const Content& figures) { return {division("grid", figures.markup)}; }

Content roomy_grid(const Content& figures) { return {division("grid roomy", figures.markup)}; }

Content side_by_side(const Content& narrow, const Content& wide) {
  return {division("pair", division("narrow", narrow.markup) + division("wide", wide.markup))};
}

Content folded(std::string_view title, std::string_view remark, const Content& content) {
  return {fmt::format("<details><summary>{} {}</summary>\n{}</details>\n", element("b", title),
                      element("span", remark), content.markup)};
}

Content legend_key(std::string_view name, std::string_view style) {
  return {fmt::format("<span class='key'><i class='{}'></i>{}</span>", style, escaped(name))};
}

}  // namespace dfgm::report
