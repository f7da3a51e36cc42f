find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
if(NOT nanobind_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind 3.1 CONFIG REQUIRED)

nanobind_add_module(dfgm_python NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE bindings/module.cpp
  bindings/campaign.cpp bindings/tools.cpp)
set_target_properties(dfgm_python PROPERTIES OUTPUT_NAME _core
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/dfgm)
dfgm_configure(dfgm_python)
target_compile_definitions(dfgm_python PRIVATE DFGM_VERSION="${PROJECT_VERSION}")
target_link_options(dfgm_python PRIVATE LINKER:--exclude-libs,ALL)

dfgm_library(dfgm_bindings
  bindings/arrays.cpp bindings/settings.cpp bindings/specification.cpp bindings/threads.cpp
  bindings/batch.cpp bindings/controller.cpp bindings/device_batch.cpp bindings/result.cpp
  bindings/problem.cpp bindings/simulation.cpp bindings/solve_qp.cpp bindings/solver.cpp)
set_target_properties(dfgm_bindings PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(dfgm_bindings
  PUBLIC nanobind-static dfgm::dfgm dfgm::io dfgm_loops dfgm_report dfgm_verdict fmt::fmt
  PRIVATE dfgm_cuda Python::NumPy)
target_link_libraries(dfgm_python
  PRIVATE dfgm_bindings dfgm_campaign dfgm_codegen dfgm_learn dfgm_review dfgm_tune)

# These only convert arguments, and nanobind's templates are slow to optimise.
target_compile_options(dfgm_python PRIVATE $<$<CONFIG:Release>:-O0>)
target_compile_options(dfgm_bindings PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(nanobind-static PRIVATE $<$<CONFIG:Release>:-O1>)

if(SKBUILD)
  install(TARGETS dfgm_python LIBRARY DESTINATION dfgm COMPONENT python)
  install(TARGETS dfgm_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  # Makes this build folder a place to import the package from.
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/dfgm)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} dfgm/*.py)
  foreach(script ${scripts})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${CMAKE_CURRENT_BINARY_DIR}/${script}
         SYMBOLIC)
  endforeach()
endif()
