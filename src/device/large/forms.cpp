#include "device/large/forms.hpp"

#include <fmt/core.h>

#include "qp/block_product.hpp"

namespace dfgm::gpu::large {

Program program_of(const std::vector<std::string>& files, Precision precision,
                   const std::string& defines) {
  Program program{
      .files = {"row.cl", "gradient_step.h", "message.cl", "large/job.cl"},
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
