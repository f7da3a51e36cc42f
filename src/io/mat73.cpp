// A MAT file of version 7.3 is HDF5: an array is a dataset with its dimensions reversed, a struct
// or a sparse matrix is a group, and attributes give MATLAB's class.

#include <hdf5.h>

#include <array>
#include <cstdint>

#include "io/binary.hpp"
#include "io/errors.hpp"
#include "io/formats.hpp"
#include "io/text.hpp"

namespace dfgm::io {
namespace {

template <class Status>
Status checked(Status status) {
  if (status < 0) fail("the MAT file is truncated or damaged: HDF5 cannot read it");
  return status;
}

/// Shares an HDF5 identifier of any kind. A file stays open while anything in it is.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle& other) : id_(other.id_) { H5Iinc_ref(id_); }
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  [[nodiscard]] hid_t id() const { return id_; }

 private:
  hid_t id_;
};

bool has_attribute(const Handle& object, const char* name) {
  return checked(H5Aexists(object.id(), name)) > 0;
}

template <class Value>
Value attribute(const Handle& object, const char* name, hid_t type) {
  const Handle handle(H5Aopen(object.id(), name, H5P_DEFAULT));
  const Handle space(H5Aget_space(handle.id()));
  if (H5Sget_simple_extent_npoints(space.id()) != 1) fail("its attribute {} is damaged", name);
  Value value{};
  checked(H5Aread(handle.id(), type, &value));
  return value;
}

std::string matlab_class(const Handle& object) {
  if (!has_attribute(object, "MATLAB_class")) return {};
  using Name = std::array<char, 256>;
  const Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(type.id(), sizeof(Name)));
  return attribute<Name>(object, "MATLAB_class", type.id()).data();
}

/// Links to other places or files are left out.
std::vector<std::string> member_names(const Handle& group) {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* list) {
    if (link->type == H5L_TYPE_HARD) static_cast<decltype(names)*>(list)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
  return names;
}

Handle open_member(const Handle& group, const std::string& name) {
  return Handle(H5Oopen(group.id(), name.c_str(), H5P_DEFAULT));
}

Shape dataset_shape(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()));
  std::vector<hsize_t> extents(
      static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space.id()))));
  checked(H5Sget_simple_extent_dims(space.id(), extents.data(), nullptr));
  return {extents.rbegin(), extents.rend()};
}

/// As in `Array`. HDF5 gives zeros for whatever was never written.
std::string storage_defect(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()));
  const Handle type(H5Dget_type(dataset.id()));
  const std::size_t count = entry_count(dataset_shape(dataset));
  const std::size_t ratio = H5Pget_nfilters(creation.id()) > 0 ? max_deflate_ratio : 1;
  const std::size_t held =
      H5Pget_external_count(creation.id()) == 0 ? H5Dget_storage_size(dataset.id()) : 0;
  if (entry_count({count, H5Tget_size(type.id())}) <= entry_count({held, ratio})) return {};
  return fmt::format("claims {} numbers, but the file holds {} bytes of them", count, held);
}

Vector dataset_values(const Handle& dataset) {
  const std::size_t count = entry_count(dataset_shape(dataset));
  if (const std::string defect = storage_defect(dataset); !defect.empty()) fail("{}", defect);
  if (count > max_entries) fail("is past the limit of {} numbers in an array", max_entries);
  Vector values(count);
  if (count > 0)
    checked(H5Dread(dataset.id(), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

bool is_complex(const Handle& dataset) {
  return H5Tget_class(Handle(H5Dget_type(dataset.id())).id()) == H5T_COMPOUND;
}

Array dense_array(const Handle& dataset) {
  if (has_attribute(dataset, "MATLAB_empty")) return {.shape = {0, 0}};
  if (is_complex(dataset)) return {.defect = "is complex"};
  Array array{.shape = dataset_shape(dataset), .defect = storage_defect(dataset)};
  array.is_boolean = matlab_class(dataset) == "logical";
  array.read = [dataset, rows = array.rows(), cols = array.cols()] {
    const Vector values = dataset_values(dataset);
    return Matrix::from_strided(values.data(), rows, cols, 1, static_cast<std::ptrdiff_t>(rows));
  };
  return array;
}

/// A matrix of zeros has its column starts only.
Array sparse_array(const Handle& group) {
  static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));
  const bool has_entries = H5Lexists(group.id(), "data", H5P_DEFAULT) > 0;
  if (has_entries && is_complex(open_member(group, "data"))) return {.defect = "is complex"};
  const auto rows = attribute<std::size_t>(group, "MATLAB_sparse", H5T_NATIVE_UINT64);
  const std::size_t cols = entry_count(dataset_shape(open_member(group, "jc"))) - 1;
  const auto read = [=] {
    SparseColumns columns{dataset_values(open_member(group, "jc"))};
    if (has_entries) {
      columns.row_indices = dataset_values(open_member(group, "ir"));
      columns.values = dataset_values(open_member(group, "data"));
    }
    return columns.dense(rows, cols);
  };
  return {.shape = {rows, cols}, .read = read};
}

Array object_array(const Handle& object, const std::string& name) {
  const std::string kind = matlab_class(object);
  if (kind == "char") return {.defect = "is text, not numbers"};
  if (kind == "cell") return {.defect = "is a cell array, not numbers"};
  if (kind == "struct") return {.defect = "is a struct, not numbers"};
  if (has_attribute(object, "MATLAB_object_decode")) return Array::matlab_object(name, kind);
  if (has_attribute(object, "MATLAB_sparse")) return sparse_array(object);
  if (H5Iget_type(object.id()) != H5I_DATASET) return {.defect = "is not numeric"};
  return dense_array(object);
}

void add_object(Arrays& arrays, const Handle& object, const std::string& name) {
  arrays.add(name, within(printable(name), [&] { return object_array(object, name); }));
}

}  // namespace

Arrays read_mat73(const std::filesystem::path& path) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // HDF5 prints to standard error otherwise
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access.id(), false, true);  // network drives often have no locks
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()));
  Arrays arrays;
  for (const std::string& name : member_names(file)) {
    if (name.starts_with('#')) continue;  // MATLAB's own: #refs# and #subsystem#
    const Handle object = open_member(file, name);
    add_object(arrays, object, name);
    if (H5Iget_type(object.id()) != H5I_GROUP || matlab_class(object) != "struct") continue;
    for (const std::string& field : member_names(object)) {
      add_object(arrays, open_member(object, field), fmt::format("{}.{}", name, field));
    }
  }
  return arrays;
}

}  // namespace dfgm::io
