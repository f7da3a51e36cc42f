#include "device/large/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "device/known_answer.hpp"
#include "qp/block_product.hpp"

namespace dfgm::gpu::large {
namespace {

enum Part : std::size_t { lambda_part, lo_part, hi_part, x0_part };
static_assert(sizeof(Report) <= header_bytes);

}  // namespace

Driver::Driver(Runtime& runtime, const qp::Plan& plan, Precision precision, bool profile)
    : shape_(shape_of(plan)),
      precision_(precision),
      profiling_(profile),
      message_bytes_(offset_of(x0_part) + round_up(plan.n) * real_bytes(precision)),
      request_(runtime.allocate_on_host(message_bytes_)),
      reply_(runtime.allocate_on_host(offset_of(lo_part))),
      queue_(runtime.make_queue(profile)),
      message_(keep(runtime, Bytes(message_bytes_))) {}

// The request's report and padding stay zero.
qp::Progress Driver::iterate(const qp::Sample& sample, const qp::Budget& budget,
                             std::span<double> lambda) noexcept {
  queue_->take_profile();
  profile_ = {};
  if (budget.iterations <= 0) return {};
  std::byte* const request = request_->host();
  store_reals(lambda.first(shape_.m), precision_, request + offset_of(lambda_part));
  store_reals(sample.lo.first(shape_.m), precision_, request + offset_of(lo_part));
  store_reals(sample.hi.first(shape_.m), precision_, request + offset_of(hi_part));
  store_reals(sample.x0.first(shape_.n), precision_, request + offset_of(x0_part));
  queue_->upload(*message_, 0, {request, message_bytes_});

  Run run{.budget = budget};
  for (const double x : sample.x0.first(shape_.n)) run.x0_norm = std::max(run.x0_norm, std::abs(x));
  while (run.from.done < budget.iterations && run.from.stopped == 0) {
    const int done = run.from.done;
    run.ticket = ticket_ = ticket_ % std::numeric_limits<std::int32_t>::max() + 1;
    run.pause_at = done + std::min(run_length(budget, done), budget.iterations - done);
    const std::optional<Report> report = complete(run);
    answered_ = report.has_value();
    if (!answered_) return {.device_ok = false};
    run.from = *report;
  }
  load_reals(reply_->host() + offset_of(lambda_part), precision_, lambda.first(shape_.m));

  profile_ = queue_->take_profile();
  count_work(profile_, shape_, precision_, run.from.done);
  return {.iterations = run.from.done};
}

std::optional<Report> Driver::complete(const Run& run) noexcept {
  enqueue(*queue_, run);
  queue_->download(*message_, 0, {reply_->host(), offset_of(lo_part)});
  queue_failed_ = !wait(*queue_);
  if (queue_failed_) return {};
  Report report;
  std::memcpy(&report, reply_->host(), sizeof(report));
  const bool ended = report.stopped != 0 || report.done == run.pause_at;
  if (report.ticket != run.ticket || report.lost != 0 || !ended) return {};
  return report;
}

std::optional<qp::DeviceProfile> Driver::profile() const noexcept {
  return profiling_ ? std::optional(profile_) : std::nullopt;
}

bool Driver::passes_known_answer_check(const qp::Plan& plan) {
  const bool passed = gives_known_answers(*this, plan, precision_);
  profile_ = {};
  return passed;
}

std::string Driver::failure() const {
  if (answered_) return {};
  return queue_failed_ ? queue_->failure() : "the kernel did not answer";
}

const Buffer* Driver::keep(Runtime& runtime, const Bytes& content) {
  return buffers_.emplace_back(uploaded(runtime, *queue_, content)).get();
}

std::size_t Driver::offset_of(std::size_t part) const noexcept {
  return header_bytes + part * round_up(shape_.m) * real_bytes(precision_);
}

Program program_of(const std::vector<std::string>& files, Precision precision,
                   const std::string& defines) {
  Program program{
      .files = {"row.cl", "gradient_step.h", "large/job.cl"},
      .defines = fmt::format("-DFLOAT64={:d} -DPADDING={} -DHEADER_BYTES={} {}",
                             precision == Precision::f64, padding, header_bytes, defines)};
  for (const std::string& file : files) program.files.push_back("large/" + file);
  return program;
}

const qp::PaddedMatrix<double>& matrix_of(const qp::Plan& plan, bool gram,
                                          qp::PaddedMatrix<double>& storage) {
  if (!gram) return plan.G;
  if (!plan.gram.empty()) return plan.gram;
  storage = qp::PaddedMatrix<double>(plan.m, plan.m);
  const qp::dense::ConstBlock G{plan.G.row(0), plan.m, plan.free, plan.G.stride()};
  qp::dense::add_product({storage.row(0), plan.m, plan.m, storage.stride()}, 1, G, G.transposed());
  return storage;
}

}  // namespace dfgm::gpu::large
