find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(Hdf5 REQUIRED IMPORTED_TARGET hdf5)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(Toml REQUIRED tomlplusplus)
find_path(UNISTRING_INCLUDE_DIR uniconv.h REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

dfgm_library(dfgm_io
  binary.cpp files.cpp text.cpp
  arrays.cpp formats.cpp json.cpp mat5.cpp mat73.cpp npy.cpp npz.cpp
  layout.cpp oqp.cpp qps.cpp sequence.cpp stacking.cpp
  csv_cells.cpp csv_columns.cpp csv_header.cpp csv_table.cpp
  toml_comments.cpp toml_node.cpp toml_table.cpp
  controller_file.cpp controller_writer.cpp model_file.cpp model_table.cpp field_reader.cpp
  output.cpp results.cpp)
target_sources(dfgm_io PRIVATE c_config.cpp)
set_source_files_properties(c_config.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(dfgm::io ALIAS dfgm_io)
target_link_libraries(dfgm_io
  PUBLIC dfgm::dfgm dfgm_sim
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json PkgConfig::Hdf5 PkgConfig::Zip
          ZLIB::ZLIB ${UNISTRING_LIBRARY})
target_include_directories(dfgm_io SYSTEM PRIVATE ${Toml_INCLUDE_DIRS} ${UNISTRING_INCLUDE_DIR})
# toml++ is compiled from its headers, as its shared library writes 0.1 as 0.10000000000000001.
target_compile_definitions(dfgm_io PRIVATE TOML_FLOAT_CHARCONV=1)
