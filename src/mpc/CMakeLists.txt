# Eigen's decompositions are slow to compile, and this library rarely changes.
dfgm_library(dfgm_linalg linalg.cpp)
target_link_libraries(dfgm_linalg PUBLIC dfgm_qp PRIVATE Eigen3::Eigen)

# From a design to matrices. Only this part sees Eigen, so it is always one translation unit.
dfgm_library(dfgm_mpc_setup
  blueprint.cpp cost.cpp limit_rows.cpp memory.cpp modes.cpp noise_levels.cpp
  observer_design.cpp predictor.cpp reduction.cpp riccati.cpp sampling.cpp signal_sizes.cpp
  steady_target.cpp time_base.cpp trajectory.cpp)
target_link_libraries(dfgm_mpc_setup PUBLIC dfgm_linalg dfgm_design_checks
                                     PRIVATE Eigen3::Eigen fmt::fmt)
set_target_properties(dfgm_mpc_setup PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

dfgm_library(dfgm_design_checks bounds.cpp checks.cpp complete_design.cpp complete_model.cpp
                                magnitudes.cpp)
target_link_libraries(dfgm_design_checks PUBLIC dfgm_qp PRIVATE fmt::fmt)

dfgm_library(dfgm_mpc controller.cpp core.cpp engines.cpp limits_in_force.cpp tables.cpp
                      take_over.cpp)
target_link_libraries(dfgm_mpc PUBLIC dfgm_mpc_setup dfgm_solver PRIVATE fmt::fmt)
