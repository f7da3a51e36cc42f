# dfgm_config_load is in dfgm_io, so that this library needs no file format.
dfgm_library(dfgm_c config.cpp controller.cpp solver.cpp)
target_compile_definitions(dfgm_c PRIVATE DFGM_VERSION="${PROJECT_VERSION}")
target_link_libraries(dfgm_c PUBLIC dfgm_mpc PRIVATE fmt::fmt)
set_target_properties(dfgm_c PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
