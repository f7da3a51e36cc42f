find_package(Threads REQUIRED)

dfgm_library(dfgm_loops
  comments.cpp device.cpp device_loop.cpp drawn_loop.cpp
  drawn_plant.cpp draws.cpp loops.cpp meter.cpp outcome.cpp sizes.cpp subject.cpp watched.cpp
  testbed.cpp world_plant.cpp)
target_link_libraries(dfgm_loops PUBLIC dfgm_mpc dfgm_io dfgm_report
                                 PRIVATE dfgm_gpu Eigen3::Eigen fmt::fmt Threads::Threads)
set_source_files_properties(world_plant.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # Eigen
