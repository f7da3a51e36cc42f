find_package(Threads REQUIRED)

dfgm_library(dfgm_loops
  device.cpp device_loop.cpp
  draws.cpp loops.cpp meter.cpp outcome.cpp sizes.cpp watched.cpp)
target_link_libraries(dfgm_loops PUBLIC dfgm_mpc dfgm_io dfgm_report
                                 PRIVATE dfgm_gpu Eigen3::Eigen fmt::fmt Threads::Threads)
set_source_files_properties(sizes.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # Eigen
