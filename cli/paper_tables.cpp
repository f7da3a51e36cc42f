// The paper's study as text and as a page.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "design/loops/loops.hpp"
#include "paper.hpp"
#include "report/bar_charts.hpp"
#include "report/numbers.hpp"
#include "simulate_summary.hpp"

namespace dfgm::cli {
namespace {

/// Notes come in lines that fit a terminal.
struct Section {
  std::string title;
  std::vector<std::string> notes;
  Table table{};
};

std::string format_error(double error) {
  return std::isnan(error) ? "-" : fmt::format("{:.2e}", error);
}

std::string place_of(const Contender& contender, const PaperRun& paper) {
  if (!design::names_a_device(contender.settings)) return "CPU";
  return !paper.device || paper.device->device.gpu ? "GPU" : "OpenCL";
}

std::string label_of(const TimeRow& row, const PaperRun& paper) {
  const Contender& contender = row.contender;
  const std::string place = place_of(contender, paper);
  if (place != "CPU") return fmt::format("{} {}", place, contender.name);
  return fmt::format("CPU {}{}", contender.name,
                     contender.hardware.empty() ? "" : " (" + contender.hardware + ")");
}

std::string describe_paper_device(const PaperRun& paper) {
  if (!paper.device) return "no GPU was found, so only the CPU is measured";
  return paper.device->device.name + (paper.device->device.gpu ? "" : ", which is not a GPU");
}

std::string describe_samples(const PaperRun& paper) {
  return fmt::format("{}, {} of them with active rows{}", paper.samples, paper.active,
                     paper.unverified == 0
                         ? ""
                         : fmt::format("; {} more have no verified optimum", paper.unverified));
}

void note_skipped(Section& section, const std::string& label, const Contender& contender) {
  const std::string note = fmt::format("{} is left out: {}.", label, *contender.skipped);
  if (section.notes.back() != note) section.notes.push_back(note);
}

Section accuracy_section(const PaperRun& paper) {
  Section section{
      "Table 1: accuracy",
      {"E is the RMS error of a sample's planned voltages, as a share of their ranges, against a",
       "verified float64 optimum. Every solve starts cold. 'Active': only samples with active "
       "rows."},
      {{"", "K", "E avg", "E max", "active avg", "active max", "paper avg", "paper max"}}};
  for (const AccuracyRow& row : paper.accuracy) {
    const Settings& settings = row.contender.settings;
    const std::string label =
        fmt::format("{} {}", place_of(row.contender, paper), to_string(settings.precision));
    if (row.contender.skipped) {
      note_skipped(section, label, row.contender);
      continue;
    }
    auto& cells =
        section.table.emplace_back(std::vector{label, std::to_string(*settings.iterations)});
    for (const Accuracy& accuracy : {row.all, row.active, row.published}) {
      cells.insert(cells.end(), {format_error(accuracy.average), format_error(accuracy.worst)});
    }
  }
  return section;
}

Section memory_section(const PaperRun& paper, TimeFormat format) {
  Section section{
      "Table 2: where the kernel keeps its matrices",
      {"Global memory, local memory, or registers (tuned). The paper's times are from a GTX 1070."},
      {{"", "mean", "worst", "paper mean", "paper worst"}}};
  const auto if_any = [format](std::optional<double> time) { return time ? format(*time) : "-"; };
  for (const TimeRow& row : paper.times) {
    if (!design::names_a_device(row.contender.settings)) continue;
    const bool ran = !row.contender.skipped;
    section.table.push_back({label_of(row, paper), ran ? format(row.times.mean) : "-",
                             ran ? format(row.times.most) : "-", if_any(row.published_mean_us),
                             if_any(row.published_worst_us)});
  }
  return section;
}

Section time_section(const PaperRun& paper, TimeFormat format) {
  Section section{"Figure 4: time of a sample",
                  {fmt::format("Samples with active rows, float32, cold, K = {}, no early exit, "
                               "one thread, host to host.",
                               paper_timed_budget),
                   "In the paper the GPU is about 3 times faster than MKL on a Core i7-6700K."},
                  {{"", "mean", "p99", "worst", "speed over blas", "E max"}}};
  const TimeRow& blas = *std::ranges::find(paper.times, "blas",
                                           [](const TimeRow& row) { return row.contender.name; });
  for (const TimeRow& row : paper.times) {
    if (row.contender.skipped) {
      note_skipped(section,
                   design::names_a_device(row.contender.settings) && !paper.device
                       ? "The GPU"
                       : label_of(row, paper),
                   row.contender);
      continue;
    }
    section.table.push_back(
        {label_of(row, paper), format(row.times.mean), format(row.times.p99),
         format(row.times.most),
         blas.contender.skipped ? "-" : fmt::format("{:.2f}", blas.times.mean / row.times.mean),
         format_error(row.accuracy.worst)});
  }
  return section;
}

std::vector<Section> sections_of(const PaperRun& paper, TimeFormat format) {
  return {accuracy_section(paper), memory_section(paper, format), time_section(paper, format)};
}

report::Html time_figure(const PaperRun& paper) {
  std::vector<report::TimeBar> bars;
  for (const TimeRow& row : paper.times) {
    if (row.contender.skipped) continue;
    bars.push_back({label_of(row, paper), row.times.mean, row.times.most,
                    row.contender.settings.device ? 2U : 0U});
  }
  return report::time_bars("Time of a sample", bars);
}

}  // namespace

void print_summary(const IterRun& iter, const PaperRun& paper) {
  print_field("machine", describe_machine(iter));
  print_field("controller", describe_controller(*iter.first().blueprint));
  print_field("samples", describe_samples(paper));
  print_field("device", describe_paper_device(paper));
  if (paper.failed > 0) print_field("failed", counted(paper.failed, "solve"));
  iter.options.print_written();
  for (const Section& section : sections_of(paper, format_time)) {
    print_line();
    print_line(section.title);
    for (const std::string& note : section.notes) print_line(note);
    print_table(section.table);
  }
  print_line();
  for (const char* line : paper_caveat) print_line(line);
}

report::Page paper_page(const IterRun& iter, const PaperRun& paper) {
  report::Html body = report::paragraph(
      "I. Ramovš, S. Gerkšič and U. Lotrič, “A Dual Fast Gradient Method for the Graphics "
      "Processing Units”, Elektrotehniški vestnik 86(4), 2019.");
  body +=
      report::notice(report::Tone::neutral, join({paper_caveat.begin(), paper_caveat.end()}, " "));
  if (paper.failed > 0)
    body += report::notice(report::Tone::bad, counted(paper.failed, "solve") + " gave no iterate.");
  const std::vector<Section> sections = sections_of(paper, report::format_duration);
  for (const Section& section : sections) {
    const report::Html table = report::table(section.table);
    body += report::heading(section.title) + report::paragraph(join(section.notes, " "));
    body += &section == &sections.back() ? report::side_by_side(time_figure(paper), table) : table;
  }
  return {"The paper's study, on this machine",
          fmt::format("{} · Samples: {} · Device: {}", describe_machine(iter),
                      describe_samples(paper), describe_paper_device(paper)),
          body};
}

}  // namespace dfgm::cli
