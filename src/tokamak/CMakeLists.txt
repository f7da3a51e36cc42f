# The program carries ITER's machine file, so that it runs from any folder.
set(iter_file ${PROJECT_SOURCE_DIR}/machines/iter.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${iter_file})
file(READ ${iter_file} iter_machine)
configure_file(iter_machine.cpp.in iter_machine.cpp @ONLY)

dfgm_library(dfgm_machine
  conductors.cpp events.cpp fields.cpp machine_file.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/iter_machine.cpp)
target_link_libraries(dfgm_machine PUBLIC dfgm_io PRIVATE fmt::fmt)

# The part that sees Eigen.
dfgm_library(dfgm_tokamak
  boundary.cpp equilibrium.cpp full_plant.cpp grid.cpp magnetics.cpp open_loop.cpp plant_file.cpp
  plasma.cpp response.cpp shape_control.cpp study.cpp supplies.cpp)
target_link_libraries(dfgm_tokamak PUBLIC dfgm_machine dfgm_report PRIVATE Eigen3::Eigen fmt::fmt)
set_target_properties(dfgm_machine dfgm_tokamak PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
