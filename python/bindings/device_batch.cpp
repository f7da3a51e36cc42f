// Batches in a CUDA device's memory, which come and go through DLPack.
#include <fmt/core.h>
#include <nanobind/ndarray.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "device/cuda/cuda.hpp"
#include "dfgm/error.hpp"
#include "solver.hpp"

namespace dfgm::python {
namespace {

/// The memory that all results of one call lie in.
struct Slab {
  int ordinal = 0;
  std::shared_ptr<gpu::Runtime> runtime{};
  std::unique_ptr<gpu::Buffer> buffer{};
};

/// One result: a row a problem, or without `cols` an entry.
struct ResultArray {
  std::shared_ptr<const Slab> slab;
  std::size_t offset, rows;
  std::optional<std::size_t> cols;
  nb::dlpack::dtype type;

  [[nodiscard]] std::size_t bytes() const { return rows * cols.value_or(1) * type.bits / 8; }
  [[nodiscard]] void* data() const {
    return static_cast<std::byte*>(slab->buffer->pointer()) + offset;
  }
  [[nodiscard]] std::span<int> integers() const { return {static_cast<int*>(data()), rows}; }
  [[nodiscard]] DeviceOutput reals() const {
    if (type.bits == 32) return {static_cast<float*>(data()), rows, cols.value_or(1)};
    return {static_cast<double*>(data()), rows, cols.value_or(1)};
  }
};

using Tensor = nb::ndarray<nb::ro>;

DeviceInput view_of(const char* name, const Tensor& tensor) {
  if (tensor.ndim() < 1 || tensor.ndim() > 2) {
    throw Error(fmt::format("{} has {} dimensions, but must have 1 or 2", name, tensor.ndim()));
  }
  const std::size_t last = tensor.ndim() - 1;
  const std::size_t rows = last == 0 ? 1 : tensor.shape(0);
  const std::size_t cols = tensor.shape(last);
  const std::int64_t stride = rows > 1 ? tensor.stride(0) : 0;
  if (rows > 0 && ((cols > 1 && tensor.stride(last) != 1) || stride < 0)) {
    throw Error(fmt::format(
        "{} is not stored row by row, as an array on a device must be; make it contiguous", name));
  }
  if (tensor.dtype() == nb::dtype<float>()) {
    return {static_cast<const float*>(tensor.data()), rows, cols, stride};
  }
  if (tensor.dtype() == nb::dtype<double>()) {
    return {static_cast<const double*>(tensor.data()), rows, cols, stride};
  }
  throw Error(fmt::format("{} must hold float32 or float64, as it lies on a device", name));
}

/// Keeps the inputs of a call alive, and uploads those that lie on the host.
class DeviceInputs {
 public:
  DeviceInputs(const nb::dict& given, gpu::Runtime& runtime) : given_(given), runtime_(runtime) {}

  std::optional<DeviceInput> take(const char* name) {
    const nb::object value = given_[name];
    if (value.is_none()) return {};
    const DeviceInput view = PyCapsule_CheckExact(value.ptr())
                                 ? borrow(name, value)
                                 : upload(Numbers(name, value).rows());
    if (count_ == 1) count_ = view.rows();
    if (view.rows() == 1 || view.rows() == count_) return view;
    throw Error(fmt::format("{} has {} rows, but must have 1 or {}", name, view.rows(), count_));
  }

  [[nodiscard]] std::size_t count() const noexcept { return count_; }
  /// That of the first input on the device.
  [[nodiscard]] nb::dlpack::dtype type() const { return tensors_.at(0).dtype(); }

 private:
  DeviceInput borrow(const char* name, nb::handle capsule) {
    if (!nb::try_cast(capsule, tensors_.emplace_back(), false)) {
      throw Error(fmt::format("{} gave a DLPack capsule that cannot be read", name));
    }
    return view_of(name, tensors_.back());
  }

  DeviceInput upload(const MatrixView& rows) {
    const auto bytes = std::as_bytes(std::span(rows.data(), rows.rows() * rows.cols()));
    uploads_.push_back(without_gil([&] {
      return bytes.empty() ? runtime_.allocate(0)
                           : gpu::uploaded(runtime_, *runtime_.make_queue(false), bytes);
    }));
    return {static_cast<const double*>(uploads_.back()->pointer()), rows.rows(), rows.cols()};
  }

  const nb::dict& given_;
  gpu::Runtime& runtime_;
  std::vector<Tensor> tensors_;
  std::vector<std::unique_ptr<gpu::Buffer>> uploads_;
  std::size_t count_ = 1;
};

std::shared_ptr<Slab> open_slab(int ordinal) {
  const std::size_t count = cuda::devices().size();
  if (count == 0) throw Error("the arrays lie on a CUDA device, but " + cuda::why_no_device());
  if (ordinal < 0 || std::cmp_greater_equal(ordinal, count)) {
    throw Error(fmt::format("the arrays lie on CUDA's device {}, which was not found", ordinal));
  }
  return std::make_shared<Slab>(Slab{ordinal, cuda::open(static_cast<std::size_t>(ordinal))});
}

/// `inputs` holds a DLPack capsule, an array on the host or None under each name. The capsules were
/// asked for on the default stream, for which the solver waits.
nb::dict solve_on_device(SharedSolver& self, const nb::dict& inputs, int ordinal) {
  const std::shared_ptr<Slab> slab = without_gil([&] { return open_slab(ordinal); });
  DeviceInputs taken(inputs, *slab->runtime);
  const std::array views{taken.take("q"), taken.take("l"), taken.take("u"), taken.take("theta")};
  const DeviceBatchOptions options{.warm_start = taken.take("warm_start")};

  nb::dict fields;
  std::size_t bytes = 0;
  const auto add = [&](const char* name, nb::dlpack::dtype type, std::optional<std::size_t> cols) {
    ResultArray array{slab, bytes, taken.count(), cols, type};
    bytes += (array.bytes() + 255) / 256 * 256;  // DLPack's alignment
    fields[name] = array;
    return array;
  };
  const ResultArray status = add("status_code", nb::dtype<int>(), {});
  const ResultArray iterations = add("iterations", nb::dtype<int>(), {});
  const std::array reals{
      add("x", taken.type(), self.sizes.n), add("y", taken.type(), self.sizes.m),
      add("objective", taken.type(), {}),   add("residuals", taken.type(), 3),
      add("violation", taken.type(), {}),   add("error_bound", taken.type(), {})};
  self.turns.take([&] {
    slab->buffer = slab->runtime->allocate(bytes);
    const DeviceBatchResult result{.status = {static_cast<Status*>(status.data()), status.rows},
                                   .x = reals[0].reals(),
                                   .y = reals[1].reals(),
                                   .objective = reals[2].reals(),
                                   .iterations = iterations.integers(),
                                   .residuals = reals[3].reals(),
                                   .violation = reals[4].reals(),
                                   .error_bound = reals[5].reals()};
    if (views[3]) return self.solver.solve_batch_on_device(*views[3], result, options);
    self.solver.solve_batch_on_device(views[0].value(), views[1].value(), views[2].value(), result,
                                      options);
  });
  return fields;
}

/// An object with `__dlpack__`, whose capsules keep the array alive.
nb::object exporter_of(nb::handle self) {
  const auto& array = nb::cast<const ResultArray&>(self);
  const std::array shape{array.rows, array.cols.value_or(1)};
  return nb::ndarray<nb::array_api>(array.data(), array.cols ? 2 : 1, shape.data(), self, nullptr,
                                    array.type, nb::device::cuda::value, array.slab->ordinal)
      .cast(nb::rv_policy::reference);
}

nb::object download(const ResultArray& array) {
  nb::bytearray bytes;
  bytes.resize(array.bytes());
  const std::span to(static_cast<std::byte*>(bytes.data()), array.bytes());
  without_gil([&] {
    if (to.empty()) return;
    const auto queue = array.slab->runtime->make_queue(false);
    queue->download(*array.slab->buffer, array.offset, to);
    if (!queue->finish()) throw Error(queue->failure());
  });
  return bytes;
}

/// (shape, NumPy's name of the type, CUDA's ordinal)
nb::tuple layout_of(const ResultArray& array) {
  const char* real = array.type.bits == 32 ? "float32" : "float64";
  return nb::make_tuple(
      array.cols ? nb::make_tuple(array.rows, *array.cols) : nb::make_tuple(array.rows),
      array.type == nb::dtype<int>() ? "int32" : real, array.slab->ordinal);
}

}  // namespace

void add_device_batch(nb::module_& module) {
  nb::class_<ResultArray>(module, "ResultArray")
      .def("layout", layout_of)
      .def("exporter", exporter_of)
      .def("download", download);
  module.def("solve_on_device", solve_on_device);
}

}  // namespace dfgm::python
