// Carries the comments of a TOML file over to a new version of it.
#include <algorithm>
#include <map>
#include <vector>

#include "io/text.hpp"
#include "io/toml_node.hpp"

namespace dfgm::io {
namespace {

using KeyPath = std::vector<std::string>;

struct KeyLines {
  std::map<KeyPath, std::size_t> line_of;
  std::map<std::size_t, KeyPath> key_on;  ///< what all of a line's innermost keys share

  explicit KeyLines(std::string_view text) { add(parse_toml(text, "comments"), {}); }

  void add(const TomlNode& node, const KeyPath& path) {
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      const TomlNode& child = node.children[i];
      if (child.key.empty() && child.type != TomlNode::Type::table) continue;
      KeyPath inner = path;
      inner.push_back(child.key.empty() ? std::to_string(i) : child.key);
      line_of[inner] = child.line;
      add(child, inner);
      KeyPath& shared = key_on.emplace(child.line, inner).first->second;
      const auto differ = std::ranges::mismatch(shared, inner);
      if (differ.in2 != inner.end()) shared.erase(differ.in1, shared.end());
    }
  }
};

struct Comment {
  std::size_t line;
  std::string_view text;
  bool trails;  ///< it follows a key or lies within a value; otherwise it heads the next key
};

/// The position of the last quote of the text that starts at `start`.
std::size_t end_of_quoted(std::string_view text, std::size_t start) {
  const std::string triple(3, text[start]);
  const std::string quote = text.substr(start, 3) == triple ? triple : triple.substr(2);
  std::size_t at = start + quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote)) {
    at += text[at] == '\\' && quote[0] == '"' ? 2 : 1;
  }
  return std::min(text.find_first_not_of(quote[0], at), text.size()) - 1;
}

std::vector<Comment> comments_in(std::string_view text) {
  std::vector<Comment> comments;
  std::size_t line = 1;
  int brackets = 0;
  bool has_code = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::size_t start = at;
    if (c == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
      comments.push_back({line, trim(text.substr(start, at + 1 - start)), has_code});
    }
    if (c == '"' || c == '\'') at = end_of_quoted(text, at);
    line += std::ranges::count(text.substr(start, at + 1 - start), '\n');
    brackets += c == '[' ? 1 : c == ']' ? -1 : 0;
    has_code = c == '\n' ? brackets > 0 : has_code || (c != ' ' && c != '\t');
  }
  return comments;
}

}  // namespace

std::string with_comments_of(std::string_view original, std::string_view written) {
  const KeyLines old_keys(original);
  const KeyLines new_keys(written);
  std::map<std::size_t, std::string> above;
  std::map<std::size_t, std::string> after;
  std::string last;
  for (const Comment& comment : comments_in(original)) {
    auto key = old_keys.key_on.upper_bound(comment.line);
    if (comment.trails && key != old_keys.key_on.begin()) --key;
    if (key == old_keys.key_on.end()) {
      (last += comment.text) += '\n';
      continue;
    }
    KeyPath path = key == old_keys.key_on.begin() && !comment.trails ? KeyPath{} : key->second;
    while (!path.empty() && !new_keys.line_of.contains(path)) path.pop_back();
    const std::size_t line = path.empty() ? 1 : new_keys.line_of.at(path);
    if (comment.trails && path == key->second) {
      (after[line] += "  ") += comment.text;
    } else {
      (above[line] += comment.text) += '\n';
    }
  }
  std::string text;
  for (std::size_t line = 1; !written.empty(); ++line) {
    text += above[line];
    text += take_line(written);
    (text += after[line]) += '\n';
  }
  return text + last;
}

}  // namespace dfgm::io
