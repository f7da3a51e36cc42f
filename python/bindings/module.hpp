// The parts of the extension module, each in the file of its name. They convert and call; what
// users see is the package around them.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace dfgm::python {

namespace nb = nanobind;

void add_settings(nb::module_& module);
void add_specification(nb::module_& module);
void add_result(nb::module_& module);
void add_solver(nb::module_& module);
void add_solve_qp(nb::module_& module);
void add_batch(nb::module_& module);
void add_device_batch(nb::module_& module);
void add_controller(nb::module_& module);
void add_simulation(nb::module_& module);

void add_tools(nb::module_& module);
void add_campaign(nb::module_& module);

}  // namespace dfgm::python
