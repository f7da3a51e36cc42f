// The JSON of the commands that solve.
#pragma once

#include "bench.hpp"
#include "paper.hpp"
#include "sim/closed_loop.hpp"
#include "sim/verdict.hpp"
#include "solve.hpp"

namespace dfgm::cli {

void print_json(const SolveRun& run);
void print_json(const BenchRun& run);
void print_json(const Settings& settings, const sim::Trace& trace,
                const sim::Assessment& assessment);
void print_json(const IterRun& iter);
void print_json(const PaperRun& paper);

}  // namespace dfgm::cli
