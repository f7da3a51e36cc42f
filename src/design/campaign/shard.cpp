// A shard's bytes are a line that names the format and its version, a line with the solver's
// settings, little-endian 64-bit words in the order of `visit_words`, and a hash of all that.
#include "design/campaign/shard.hpp"

#include <bit>
#include <type_traits>

#include "io/errors.hpp"
#include "io/text.hpp"
#include "qp/entries.hpp"

namespace dfgm::design {
namespace {

constexpr std::string_view shard_heading = "dfgm campaign ";
/// It also rises when the draws or the measures change, as old runs then no longer fit new ones.
constexpr std::string_view shard_format = "1";
constexpr std::size_t word_size = 8;

[[noreturn]] void fail_as_damaged() { io::fail("is damaged or cut short"); }

template <class Number>
using Word = std::conditional_t<std::is_floating_point_v<Number>, double, std::uint64_t>;

/// A number passes to the end of a string, or from the start of a view.
template <class Number>
void pass(std::string& bytes, Number number) {
  const auto bits = std::bit_cast<std::uint64_t>(static_cast<Word<Number>>(number));
  for (std::size_t i = 0; i < word_size; ++i) bytes += static_cast<char>(bits >> (8 * i));
}

template <class Number>
void pass(std::string_view& bytes, Number& number) {
  if (bytes.size() < word_size) fail_as_damaged();
  std::uint64_t bits = 0;
  for (std::size_t i = word_size; i-- > 0;)
    bits = bits << 8U | static_cast<unsigned char>(bytes[i]);
  bytes.remove_prefix(word_size);
  number = static_cast<Number>(std::bit_cast<Word<Number>>(bits));
}

template <class AnyShard>
void visit_words(AnyShard& shard, auto& bytes) {
  constexpr bool reads = !std::is_const_v<AnyShard>;
  const auto each = [&](auto&... numbers) { (pass(bytes, numbers), ...); };
  const auto count = [&](std::size_t size, std::size_t words_of_each = 1) {
    pass(bytes, size);
    if (reads && words_of_each > 0 && size > bytes.size() / word_size / words_of_each)
      fail_as_damaged();
    return size;
  };
  const auto list = [&](auto& values, const auto& pass_entry) {
    [[maybe_unused]] const std::size_t size = count(values.size());
    if constexpr (reads) values.resize(size);
    for (auto& entry : values) pass_entry(entry);
  };
  each(shard.identity.spec, shard.identity.seed, shard.first);
  list(shard.runs, [&](auto& run) {
    each(run.tracking, run.effort, run.violation, run.mean_violation, run.steps,
         run.violating_steps, run.troubled_steps, run.binding_steps, run.diverged);
  });
  auto& all = shard.envelopes;
  for (auto* edge : {&all.least, &all.most}) {
    const std::size_t rows = count(edge->rows());
    [[maybe_unused]] const std::size_t cols = count(edge->cols(), rows);
    if constexpr (reads) *edge = Matrix(rows, cols);
    for (auto& entry : entries(*edge)) each(entry);
  }
  for (auto* counts : {&all.sum, &all.alive, &all.violating, &all.offenders}) list(*counts, each);
  list(all.worst, each);
  if (bytes.empty()) return;  // a file may end here, and then none of its runs is cleared
  for (auto& run : shard.runs) each(run.cleared);
}

auto shape_of(const Envelopes& all) {
  return std::array{all.least.rows(),     all.least.cols(),     all.most.rows(),
                    all.most.cols(),      all.sum.size(),       all.alive.size(),
                    all.violating.size(), all.offenders.size(), all.worst.size()};
}

}  // namespace

void Shard::append(const Shard& next) {
  const Identity& theirs = next.identity;
  if (theirs.spec != identity.spec || shape_of(next.envelopes) != shape_of(envelopes)) {
    io::fail("holds runs of another controller, scenario or [campaign] table");
  }
  if (theirs.seed != identity.seed) {
    io::fail("holds runs with the seed {}, not {}", theirs.seed, identity.seed);
  }
  if (theirs.solver != identity.solver) {
    io::fail("holds runs with the settings '{}', not '{}'", io::printable(theirs.solver, 200),
             identity.solver);
  }
  if (next.first != end()) io::fail("starts at run {}, not {}", next.first, end());
  runs.insert(runs.end(), next.runs.begin(), next.runs.end());
  envelopes.merge(next.envelopes);
}

std::string encode_shard(const Shard& shard) {
  std::string bytes = fmt::format("{}{}\n{}\n", shard_heading, shard_format, shard.identity.solver);
  visit_words(shard, bytes);
  pass(bytes, hash_of(bytes));
  return bytes;
}

void check_shard_heading(std::string_view start) {
  if (!start.starts_with(shard_heading)) io::fail("is not the checkpoint of a campaign");
  const std::string_view format = io::take_line(start).substr(shard_heading.size());
  if (format == shard_format) return;
  io::fail("has format {}, but this version of dfgm reads format {}", io::printable(format),
           shard_format);
}

Shard decode_shard(std::string_view bytes) {
  check_shard_heading(bytes);
  std::string_view body = bytes.substr(0, bytes.size() - word_size);
  std::string hash;
  pass(hash, hash_of(body));
  if (!bytes.ends_with(hash)) fail_as_damaged();
  io::take_line(body);
  Shard shard{.identity = {.solver = std::string(io::take_line(body))}};
  visit_words(shard, body);
  return shard;
}

std::uint64_t hash_of(std::string_view bytes) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

}  // namespace dfgm::design
