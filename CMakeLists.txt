cmake_minimum_required(VERSION 3.25)
project(dfgm VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Real-time solver and toolkit for linear model predictive control")

option(DFGM_OPENCL "Build the OpenCL back end" ON)
option(DFGM_TOOLS "Build the file readers and the command line" ${PROJECT_IS_TOP_LEVEL})
option(DFGM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(DFGM_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(DFGM_PYTHON "Build the Python module, as pip does" OFF)
option(DFGM_WERROR "Treat warnings as errors" OFF)
set(DFGM_SANITIZE "" CACHE STRING "Argument of -fsanitize, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# pip installs by its own rules, and the shared libraries need a linker's version script.
include(CMakeDependentOption)
cmake_dependent_option(DFGM_INSTALL "Build the shared libraries, for cmake --install"
  ${PROJECT_IS_TOP_LEVEL} "NOT SKBUILD;NOT DFGM_SANITIZE;CMAKE_EXECUTABLE_FORMAT STREQUAL ELF" OFF)

include(cmake/targets.cmake)
include(cmake/cuda.cmake)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)

# Our kernels keep arrays of vectors, which rules out the instruction sets of unknown vector length.
add_library(dfgm_highway INTERFACE)
target_link_libraries(dfgm_highway INTERFACE PkgConfig::Highway)
target_compile_definitions(dfgm_highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# One target a layer; each links only the layers above it in this list.
add_subdirectory(src/qp)
add_subdirectory(src/device)
add_subdirectory(src/solver)
add_subdirectory(src/mpc)
add_subdirectory(src/sim)
add_subdirectory(src/c_api)

add_library(dfgm INTERFACE)
add_library(dfgm::dfgm ALIAS dfgm)
target_link_libraries(dfgm INTERFACE dfgm_c dfgm_mpc)

if(DFGM_TOOLS)
  add_subdirectory(src/baseline)
  add_subdirectory(src/io)
  add_subdirectory(src/report)
  add_subdirectory(src/tokamak)
  add_subdirectory(src/codegen)
  add_subdirectory(src/design)
  add_subdirectory(cli)
endif()
if(DFGM_INSTALL)
  include(cmake/install.cmake)
endif()
if(DFGM_PYTHON)
  add_subdirectory(python)
endif()
if(DFGM_TESTS OR DFGM_BENCHMARKS)
  add_subdirectory(tests/support)
endif()
if(DFGM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(DFGM_BENCHMARKS)
  add_subdirectory(bench)
endif()
