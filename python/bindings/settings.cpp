#include "settings.hpp"

#include <algorithm>

#include "arrays.hpp"
#include "dfgm/devices.hpp"
#include "io/errors.hpp"
#include "qp/setting_fields.hpp"
#include "report/content.hpp"
#include "threads.hpp"

namespace dfgm::python {
namespace {

[[noreturn]] void refuse_type(const char* name, nb::handle value, const char* kind) {
  PyErr_Clear();
  throw nb::type_error(
      fmt::format("{} is {:.60}, but must be {}", name, nb::repr(value).c_str(), kind).c_str());
}

template <class Choice>
void set(Choice& target, const char* name, nb::handle value) {
  const auto names = names_of(target);
  const auto found = std::ranges::find_if(names, [&](std::string_view each) {
    return nb::isinstance<nb::str>(value) && value.equal(to_str(each));
  });
  if (found == names.end()) {
    io::fail("{} is {:.60}, but must be one of '{}'", name, nb::repr(value).c_str(),
             fmt::join(names, "', '"));
  }
  target = static_cast<Choice>(found - names.begin());
}

void set(bool& target, const char* name, nb::handle value) {
  if (PyNumber_Check(value.ptr()) == 0 || PySequence_Check(value.ptr()) != 0) {
    refuse_type(name, value, "True or False");
  }
  target = static_cast<bool>(nb::bool_(value));
}

void set(std::optional<int>& target, const char* name, nb::handle value) {
  target = optional_int(name, value);
}

void set(std::optional<double>& target, const char* name, nb::handle value) {
  target = real_of(name, value);
}

nb::list device_list() {
  nb::list list;
  for (const Device& device : without_gil(devices)) {
    list.append(nb::make_tuple(nb::len(list), to_str(to_string(device.backend)),
                               to_str(device.name), to_str(device.platform), device.gpu,
                               device.compute_units, device.global_memory, device.fp64));
  }
  return list;
}

}  // namespace

Settings settings_of(const nb::dict& keywords) {
  Settings settings;
  if (keywords.empty()) return settings;
  const nb::dict known = to_dict(settings);
  for (const auto [key, value] : keywords) {
    if (!known.contains(key)) {
      const nb::str names(to_str(", ").attr("join")(known));
      throw nb::type_error(fmt::format("unexpected keyword {}; the solver's settings are {}",
                                       nb::repr(key).c_str(), names.c_str())
                               .c_str());
    }
  }
  for_each_field(settings, [&](const char* key, auto& target, auto...) {
    if (keywords.contains(key) && !keywords[key].is_none()) set(target, key, keywords[key]);
  });
  return settings;
}

nb::dict to_dict(const Settings& settings) {
  nb::dict keywords;
  for_each_field(settings, [&]<class Value>(const char* key, const Value& value, auto...) {
    if constexpr (std::is_enum_v<Value>) {
      keywords[key] = to_str(to_string(value));
    } else {
      keywords[key] = value;
    }
  });
  return keywords;
}

double real_of(const char* name, nb::handle value) {
  const double real = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) refuse_type(name, value, "a number");
  return real;
}

std::optional<int> optional_int(const char* name, nb::handle value) {
  if (value.is_none()) return {};
  const nb::object whole = nb::steal(PyNumber_Index(value.ptr()));
  int number = 0;
  if (!whole || PyBool_Check(value.ptr()) || !nb::try_cast(whole, number)) {
    refuse_type(name, value, "an integer of 32 bits");
  }
  return number;
}

std::optional<std::filesystem::path> optional_path(const char* name, nb::handle value) {
  if (value.is_none()) return {};
  return path_of(name, value);
}

std::optional<std::filesystem::path> report_path(nb::handle value) {
  auto path = optional_path("report", value);
  if (path) report::check_page_path(*path);
  return path;
}

std::filesystem::path path_of(const char* name, nb::handle value) {
  PyObject* bytes = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), &bytes) == 0) refuse_type(name, value, "a path");
  return nb::steal<nb::bytes>(bytes).c_str();
}

void add_settings(nb::module_& module) { module.def("devices", device_list); }

}  // namespace dfgm::python
