// dfgm iter --paper: the study of Ramovš, Gerkšič and Lotrič (2019), on this machine.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "baseline/blas.hpp"
#include "dfgm/devices.hpp"
#include "iter.hpp"
#include "text.hpp"

namespace dfgm::cli {

inline constexpr std::array paper_budgets{250, 1000, 10'000};
inline constexpr int paper_timed_budget = 1000;

inline constexpr std::array paper_caveat{
    "Our plant is not the paper's, whose models are not public, and E depends on the tuning:",
    "a figure below the paper's says nothing about whose solver is better."};

/// Of E = sqrt(mean(((u − u*)/a)²)) over samples, where a is the range between u's limits.
struct Accuracy {
  double average = 0;
  double worst = 0;
};

/// Where a row runs, or why it does not.
struct Contender {
  std::string name{};  ///< "cpu", "reference", "blas" or a kernel
  std::string hardware{};
  Settings settings{};
  std::optional<std::string> skipped{};
};

/// Table 1.
struct AccuracyRow {
  Contender contender{};
  Accuracy all{}, active{};
  Accuracy published{};
};

/// Table 2 and Figure 4.
struct TimeRow {
  Contender contender{};
  report::Spread times{};
  Accuracy accuracy{};  ///< shows that the rows did the same work
  std::optional<double> published_mean_us{}, published_worst_us{};
};

struct PaperDevice {
  int index = 0;
  Device device{};
};

struct PaperRun {
  std::optional<PaperDevice> device{};
  std::size_t samples = 0;     ///< that have a verified optimum
  std::size_t unverified = 0;  ///< left out
  std::size_t active = 0;      ///< of `samples`, with an active row
  std::size_t failed = 0;      ///< solves that gave no iterate
  std::vector<AccuracyRow> accuracy{};
  std::vector<TimeRow> times{};
};

/// The named device, else the first GPU, else none. Throws `Error` if there is no such index.
std::optional<PaperDevice> choose_paper_device(std::optional<int> index);

/// The runs need `Recording::problems`.
PaperRun repeat_paper(const IterRun& iter, const std::optional<baseline::Blas>& blas,
                      const std::optional<PaperDevice>& device);

void print_summary(const IterRun& iter, const PaperRun& paper);
report::Page paper_page(const IterRun& iter, const PaperRun& paper);

}  // namespace dfgm::cli
