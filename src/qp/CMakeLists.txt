dfgm_library(dfgm_qp
  candidate.cpp dense.cpp elimination.cpp factor.cpp instance.cpp matrix.cpp multipliers.cpp
  names.cpp network.cpp panel_matrix.cpp plan.cpp sample_gains.cpp scaling.cpp stationarity_proof.cpp simd.cpp validate.cpp variable_units.cpp
  block_product.cpp row_space.cpp triangular.cpp
  error_bound.cpp finish/active_set.cpp finish/active_set_state.cpp finish/cholesky.cpp
  finish/descent.cpp finish/dual_point.cpp finish/farkas.cpp finish/finish.cpp
  finish/working_set.cpp)
target_link_libraries(dfgm_qp PRIVATE Eigen3::Eigen fmt::fmt dfgm_highway)
dfgm_link_cxx_runtime_for_c(dfgm_qp)
# The first three include themselves; row_space.cpp is slow to compile and rarely changes.
set_source_files_properties(simd.cpp finish/cholesky.cpp block_product.cpp row_space.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(gradient)
