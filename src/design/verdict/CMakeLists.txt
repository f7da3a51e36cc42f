dfgm_library(dfgm_verdict
  aftermath.cpp drawn_poles.cpp assess.cpp nyquist.cpp plasma.cpp)
target_link_libraries(dfgm_verdict PUBLIC dfgm_loops dfgm_tokamak
                                   PRIVATE dfgm_review Eigen3::Eigen fmt::fmt)
set_target_properties(dfgm_verdict PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
