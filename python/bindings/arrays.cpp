// NumPy's own interface, as the buffer protocol would cost several times a small solve.
#include "arrays.hpp"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <fmt/core.h>
#include <numpy/arrayobject.h>
#include "qp/entries.hpp"

#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "dfgm/error.hpp"

namespace dfgm::python {
namespace {

PyArrayObject* as_array(nb::handle value) { return reinterpret_cast<PyArrayObject*>(value.ptr()); }

// A subclass may have a mask, which only the slow path turns into NaN.
bool is_ready(nb::handle value) {
  return PyArray_CheckExact(value.ptr()) && PyArray_TYPE(as_array(value)) == NPY_DOUBLE &&
         PyArray_NDIM(as_array(value)) <= 2 && PyArray_ISCARRAY_RO(as_array(value));
}

/// It has its own memory unless `data` is given.
nb::object new_array(int type, std::size_t rows, std::optional<std::size_t> cols,
                     void* data = nullptr) {
  const std::array shape{static_cast<npy_intp>(rows), static_cast<npy_intp>(cols.value_or(0))};
  PyObject* array = PyArray_New(&PyArray_Type, cols ? 2 : 1, shape.data(), type, nullptr, data, 0,
                                data != nullptr ? NPY_ARRAY_CARRAY : 0, nullptr);
  if (array == nullptr) throw nb::python_error();
  return nb::steal(array);
}

nb::object filled(nb::object array, const void* data, std::size_t bytes) {
  if (bytes > 0) std::memcpy(PyArray_DATA(as_array(array)), data, bytes);
  return array;
}

bool is_line(const MatrixView& view) { return view.rows() == 1 || view.cols() == 1; }

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() != 0) throw nb::python_error();
}

Numbers::Numbers(const char* name, nb::handle value) : name_(name) {
  if (value.is_none()) return;
  if (PyFloat_CheckExact(value.ptr())) {
    hold(PyFloat_AsDouble(value.ptr()));
    return;
  }
  array_ = is_ready(value) ? nb::borrow(value)
                           : nb::module_::import_("dfgm._arrays").attr("floats")(name, value);
  if (!is_ready(array_)) throw Error(fmt::format("{} cannot be read as float64", name));
  dimensions_ = PyArray_NDIM(as_array(array_));
  const npy_intp* shape = PyArray_DIMS(as_array(array_));
  rows_ = {static_cast<const double*>(PyArray_DATA(as_array(array_))),
           static_cast<std::size_t>(dimensions_ == 2 ? shape[0] : 1),
           static_cast<std::size_t>(dimensions_ > 0 ? shape[dimensions_ - 1] : 1)};
}

Numbers::Numbers(const char* name, nb::handle value, double absent) : Numbers(name, value) {
  if (!given()) hold(absent);
}

void Numbers::hold(double number) noexcept {
  single_ = number;
  rows_ = {&single_, 1, 1};
  dimensions_ = 0;
}

void Numbers::require_vector(std::size_t length, std::string_view each) const {
  if (entries().size() == length && (length == 0 || is_line(rows()))) return;
  refuse_shape(
      fmt::format("have {} {}, one for each {}", length, length == 1 ? "entry" : "entries", each));
}

std::span<const double> Numbers::spread(std::size_t length, std::string_view each) {
  if (dimensions() == 0) return repeated_ = Vector(length, entries().front());
  require_vector(length, each);
  return entries();
}

void Numbers::refuse_shape(std::string_view rule) const {
  std::string shape = given() ? "is a single number" : "is missing";
  if (dimensions() == 1) shape = fmt::format("has shape ({},)", rows().cols());
  if (dimensions() == 2) shape = fmt::format("has shape ({}, {})", rows().rows(), rows().cols());
  throw Error(fmt::format("{} {}, but must {}", name_, shape, rule));
}

Vector vector_of(const std::string& name, nb::handle value) {
  const Numbers numbers(name.c_str(), value);
  const auto entries = numbers.entries();
  if (!entries.empty() && !is_line(numbers.rows())) numbers.refuse_shape("be a vector");
  return {entries.begin(), entries.end()};
}

Matrix matrix_of(const std::string& name, nb::handle value) {
  const Numbers numbers(name.c_str(), value);
  const MatrixView view = numbers.matrix();
  return matrix_from(numbers.entries(), view.rows(), view.cols());
}

nb::object to_array(std::span<const double> values) {
  return filled(new_array(NPY_DOUBLE, values.size(), {}), values.data(), values.size_bytes());
}

nb::object to_array(const Matrix& values) {
  return filled(new_array(NPY_DOUBLE, values.rows(), values.cols()), values.data(),
                values.rows() * values.cols() * sizeof(double));
}

nb::object to_array(std::span<const int> values) {
  return filled(new_array(NPY_INT, values.size(), {}), values.data(), values.size_bytes());
}

nb::object adopt_array(Matrix&& values) {
  if (values.empty()) return to_array(values);
  auto kept = std::make_unique<Matrix>(std::move(values));
  nb::capsule owner(kept.get(), [](void* data) noexcept { delete static_cast<Matrix*>(data); });
  Matrix& matrix = *kept.release();
  nb::object array = new_array(NPY_DOUBLE, matrix.rows(), matrix.cols(), matrix.data());
  if (PyArray_SetBaseObject(as_array(array), owner.release().ptr()) != 0) throw nb::python_error();
  return array;
}

nb::str to_str(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace dfgm::python
