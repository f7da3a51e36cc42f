// The driver of the peer benchmark, which bench/peers/run builds and calls.
//
//     peer_bench FOLDER ROUNDS ERROR SEQUENCE [SOLVER...]
//
// SEQUENCE is a file or the name of a public set; as the only argument, its files are listed.
// SOLVER is a peer's module, generated.so for generated code, or "budgets" for dfgm's fixed
// budgets; dfgm's default always runs. Writes NAME.csv, a row a setting, and NAME.samples.csv,
// each sample's time for the settings that meet the error. After the solvers, "again" keeps only
// the settings that NAME.best names: the fastest of the last run without it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "dfgm/error.hpp"
#include "io/arrays.hpp"
#include "io/files.hpp"
#include "module.hpp"
#include "own_entries.hpp"
#include "race.hpp"
#include "support/files.hpp"
#include "support/public_sets.hpp"

namespace dfgm::peers {
namespace {

namespace fs = std::filesystem;

std::string label(const Entry& entry) {
  return fmt::format("{},{},{:g}", entry.solver, entry.variant, entry.knob);
}

/// The first record is dfgm's default. Each row repeats its times, on the samples of that row.
std::string settings_table(const std::string& name, const Sequence& sequence,
                           const Reference& reference, std::span<const Record> records) {
  std::string text =
      "sequence,n,m,samples,changing,active,entering,reference_kkt,solver,variant,knob,timed,"
      "passes,failed,error,mean_us,worst_us,worst_sample,dfgm_mean_us,dfgm_worst_us\n";
  for (const Record& record : records) {
    const Vector& times = record.times_us;
    const std::span all_own(records.front().times_us);
    const auto own = all_own.first(std::min(times.size(), all_own.size()));
    text += fmt::format("{},{},{},{},{:d},{:.1f},{:.3f},{:.2e},", name, sequence.q.cols(),
                        sequence.l.cols(), sequence.q.rows(), sequence.changes(), reference.active,
                        reference.entering, reference.kkt_residual);
    text += fmt::format("{},{},{},{},{:.3e},", label(record.entry), times.size(), record.passes,
                        record.failed, record.error);
    text +=
        fmt::format("{:.3f},{:.3f},{},{:.3f},{:.3f}\n", mean_of(times), worst_of(times),
                    std::ranges::max_element(times) - times.begin(), mean_of(own), worst_of(own));
  }
  return text;
}

std::string samples_table(std::span<const Record> records, const Rules& rules) {
  std::string text = "solver,variant,knob,times_us...\n";
  for (const Record& record : records) {
    if (!record.meets(rules)) continue;
    text += label(record.entry);
    for (const double time : record.times_us) text += fmt::format(",{:.3f}", time);
    text += '\n';
  }
  return text;
}

std::string best_settings(std::span<const Record> records, const Rules& rules) {
  std::string text;
  for (const Record& record : records) {
    if (record.meets(rules) && rank(record, records, rules) < 2) text += label(record.entry) + '\n';
  }
  return text;
}

/// None for a public set that is absent.
std::vector<fs::path> files_of(const fs::path& source) {
  if (source.has_extension()) return {source};
  const auto sets = testing::public_sets();
  return sets ? testing::public_files(*sets, source) : std::vector<fs::path>{};
}

Sequence load(const std::vector<fs::path>& files) {
  Sequence sequence{io::load_sequence(files)};
  const fs::path matrices = fs::path(files.front()).replace_extension(".matrices.npz");
  if (!exists(matrices)) return sequence;
  const io::Arrays arrays = io::read_arrays(matrices);
  sequence.P = arrays.values("P");
  sequence.A = arrays.values("A");
  return sequence;
}

/// Of each solver that `best` names, drops the settings that it does not name.
void keep_best(const std::string& best, Entries& entries) {
  std::erase_if(entries, [&](const Entry& entry) {
    return best.find(entry.solver + ',') != std::string::npos &&
           best.find(label(entry) + '\n') == std::string::npos;
  });
}

int run(std::span<const std::string> arguments) {
  if (arguments.size() == 1) {
    for (const fs::path& file : files_of(arguments[0])) fmt::print("{}\n", file.string());
    return 0;
  }
  if (arguments.size() < 4) throw Error("expected FOLDER ROUNDS ERROR SEQUENCE [SOLVER...]");
  const fs::path folder = arguments[0];
  const Rules rules{.error = std::stod(arguments[2]), .rounds = std::stoi(arguments[1])};
  if (rules.rounds < 1) throw Error("ROUNDS must be at least 1");
  const std::string name = fs::path(arguments[3]).stem();
  const std::vector<fs::path> files = files_of(arguments[3]);
  if (files.empty()) throw Error("the public sets are not in DFGM_QP_DIR or ../shared/qp");
  const Sequence sequence = load(files);
  const Reference reference = find_reference(sequence);

  const fs::path best = folder / (name + ".best");
  const bool again = arguments.back() == "again" && exists(best);
  Entries entries{default_entry(sequence)};
  for (const std::string& solver : arguments.subspan(4)) {
    if (solver == "budgets") {
      add_budget_entries(sequence, entries);
    } else if (solver.ends_with("generated.so")) {
      entries.push_back(generated_entry(solver, sequence));
    } else if (solver != "again") {
      add_module_entries(solver, sequence, entries);
    }
  }
  if (again) keep_best(testing::read_file(best), entries);
  const std::vector<Record> records = race(entries, reference, rules);
  io::write_bytes(folder / (name + ".csv"), settings_table(name, sequence, reference, records));
  io::write_bytes(folder / (name + ".samples.csv"), samples_table(records, rules));
  if (!again) io::write_bytes(best, best_settings(records, rules));
  return 0;
}

}  // namespace
}  // namespace dfgm::peers

int main(int argc, char** argv) {
  try {
    return dfgm::peers::run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "peer_bench: %s\n", error.what());
    return 2;
  }
}
