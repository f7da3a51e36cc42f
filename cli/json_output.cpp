#include "json_output.hpp"

#include "text.hpp"

namespace dfgm::cli {
namespace {

Json sample_json(const io::TimedResult& sample) {
  Json object;
  object["status"] = to_string(sample.result.status);
  object["x"] = sample.result.x;
  object["y"] = sample.result.y;
  object["objective"] = sample.result.objective;
  object["iterations"] = sample.result.iterations;
  object["time_us"] = sample.time_us;
  object["hard_violation"] = sample.result.violation;
  object["error_bound"] = sample.result.error_bound;
  return object;
}

Json profile_json(const DeviceSplit& split) {
  Json object;
  object["upload_us"] = split.upload_us;
  object["kernel_us"] = split.kernel_us;
  object["download_us"] = split.download_us;
  object["upload_gb_per_s"] = split.upload_gb_per_s;
  object["kernel_gb_per_s"] = split.kernel_gb_per_s;
  object["download_gb_per_s"] = split.download_gb_per_s;
  object["kernel_gflop_per_s"] = split.kernel_gflop_per_s;
  return object;
}

Json row_json(const BenchRow& row) {
  Json object;
  object["backend"] = to_string(row.settings.backend);
  if (row.settings.device) {
    object["device"] = *row.settings.device;
    object["kernel"] = to_string(row.settings.kernel);
  }
  object["hardware"] = row.hardware;
  if (row.skipped) {
    object["skipped"] = *row.skipped;
    return object;
  }
  object["mean_us"] = row.times.mean;
  object["p99_us"] = row.times.p99;
  object["worst_us"] = row.times.most;
  object["speedup"] = row.speedup;
  object["error"] = row.error;
  object["failed"] = row.failed;
  if (row.split) object["profile"] = profile_json(*row.split);
  return object;
}

Json verdict_json(const sim::Assessment& assessment) {
  return {{"verdict", to_string(assessment.verdict)}, {"reason", assessment.reason}};
}

/// Each member has an entry a step.
Json trace_json(const sim::Trace& trace) {
  Json object;
  object["u"] = report::rows_json(trace.u);
  object["y"] = report::rows_json(trace.y);
  for (const Step& step : trace.steps) {
    object["status"].push_back(to_string(step.status));
    object["iterations"].push_back(step.iterations);
    object["fallback"].push_back(step.fallback);
    object["rate_relaxed"].push_back(step.rate_relaxed);
    object["error_bound"].push_back(step.error_bound);
  }
  object["time_us"] = trace.time_us;
  return object;
}

Json scenario_json(const ScenarioRun& each) {
  const tokamak::Run& run = each.run;
  const report::Spread times = report::spread_of(run.trace.time_us);
  Json object;
  object["name"] = each.scenario.name;
  object.update(verdict_json(each.assessment));
  object["narrowest_gap"] = run.narrowest_gap;
  object["peak_gap_error"] = run.peak_gap_error;
  object["final_gap_error"] = run.final_gap_error;
  object["peak_vs_current"] = run.peak_vs_current;
  object["voltage_steps"] = run.voltage_steps;
  object["current_steps"] = run.current_steps;
  object["active_steps"] = run.active_steps;
  object["most_active_rows"] = run.most_active_rows;
  object["mean_us"] = times.mean;
  object["worst_us"] = times.most;
  object.update(trace_json(run.trace));
  return object;
}

Json accuracy_json(const Accuracy& accuracy) {
  Json object;
  object["average"] = accuracy.average;
  object["worst"] = accuracy.worst;
  return object;
}

Json contender_json(const Contender& contender) {
  Json object;
  object["name"] = contender.name;
  object["hardware"] = contender.hardware;
  object["precision"] = to_string(contender.settings.precision);
  object["iterations"] = *contender.settings.iterations;
  if (contender.skipped) object["skipped"] = *contender.skipped;
  return object;
}

Json row_json(const AccuracyRow& row) {
  Json object = contender_json(row.contender);
  object["paper"] = accuracy_json(row.published);
  if (row.contender.skipped) return object;
  object["all"] = accuracy_json(row.all);
  object["active"] = accuracy_json(row.active);
  return object;
}

Json row_json(const TimeRow& row) {
  Json object = contender_json(row.contender);
  if (row.published_mean_us) object["paper"]["mean_us"] = *row.published_mean_us;
  if (row.published_worst_us) object["paper"]["worst_us"] = *row.published_worst_us;
  if (row.contender.skipped) return object;
  object["mean_us"] = row.times.mean;
  object["p99_us"] = row.times.p99;
  object["worst_us"] = row.times.most;
  object["active"] = accuracy_json(row.accuracy);
  return object;
}

}  // namespace

void print_json(const SolveRun& run) {
  Json object;
  object["backend"] = to_string(run.settings.backend);
  object["precision"] = to_string(run.settings.precision);
  if (run.shares) {
    Json& shares = object["shares"] = Json::array();
    for (const BatchResult::Share& share : *run.shares) {
      shares.push_back({{"device", share.device}, {"problems", share.problems}});
    }
  }
  Json& results = object["results"] = Json::array();
  for (const io::TimedResult& sample : run.samples) results.push_back(sample_json(sample));
  print_json(object);
}

void print_json(const BenchRun& run) {
  Json object;
  object["precision"] = to_string(run.settings.precision);
  object["iterations"] = *run.settings.iterations;
  object["samples"] = run.sampling.samples;
  object["repeats"] = run.sampling.repeats;
  object["compared"] = run.compared;
  Json& rows = object["rows"] = Json::array();
  for (const BenchRow& row : run.rows) rows.push_back(row_json(row));
  print_json(object);
}

void print_json(const Settings& settings, const sim::Trace& trace,
                const sim::Assessment& assessment) {
  Json object = verdict_json(assessment);
  object.update(trace_json(trace));
  object["backend"] = to_string(settings.backend);
  object["precision"] = to_string(settings.precision);
  print_json(object);
}

void print_json(const IterRun& iter) {
  Json object = verdict_json(iter.assessment());
  object["machine"] = iter.study.machine_name();
  object["backend"] = to_string(iter.first().settings.backend);
  object["precision"] = to_string(iter.first().settings.precision);
  for (const ScenarioRun& each : iter.scenarios) object["scenarios"].push_back(scenario_json(each));
  print_json(object);
}

void print_json(const PaperRun& paper) {
  Json object;
  object["note"] = join({paper_caveat.begin(), paper_caveat.end()}, " ");
  Json& device = object["device"];
  if (paper.device) {
    device["index"] = paper.device->index;
    device["name"] = paper.device->device.name;
    device["gpu"] = paper.device->device.gpu;
  }
  object["samples"] = paper.samples;
  object["active_samples"] = paper.active;
  object["unverified_samples"] = paper.unverified;
  object["failed"] = paper.failed;
  for (const AccuracyRow& row : paper.accuracy) object["accuracy"].push_back(row_json(row));
  for (const TimeRow& row : paper.times) object["times"].push_back(row_json(row));
  print_json(object);
}

}  // namespace dfgm::cli
