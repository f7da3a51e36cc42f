#include "module.hpp"

#include <exception>

#include "arrays.hpp"
#include "dfgm/error.hpp"

namespace dfgm::python {
namespace {

// A message may quote a file's name or contents, which need not be UTF-8.
void translate_error(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    PyErr_SetObject(static_cast<PyObject*>(type), to_str(error.what()).ptr());
  }
}

void add_error(nb::module_& module) {
  const nb::handle type = PyErr_NewExceptionWithDoc(
      "dfgm.Error", "A bad argument, a bad file or a missing device. The message names the cause.",
      PyExc_ValueError, nullptr);
  module.attr("Error") = type;
  nb::register_exception_translator(translate_error, type.ptr());
}

}  // namespace
}  // namespace dfgm::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace dfgm::python;
  nb::set_leak_warnings(false);  // a daemon thread's objects are never freed
  module.attr("version") = DFGM_VERSION;
  import_numpy();
  add_error(module);
  add_settings(module);
  add_specification(module);
  add_result(module);
  add_solver(module);
  add_solve_qp(module);
  add_batch(module);
  add_device_batch(module);
  add_controller(module);
  add_simulation(module);
  add_tools(module);
  add_campaign(module);
}
