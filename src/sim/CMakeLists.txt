dfgm_library(dfgm_sim closed_loop.cpp linear_plant.cpp scenario.cpp)
target_link_libraries(dfgm_sim PUBLIC dfgm_mpc PRIVATE Eigen3::Eigen fmt::fmt)
