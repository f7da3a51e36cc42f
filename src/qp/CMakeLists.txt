dfgm_library(dfgm_qp
  block_product.cpp cached_form.cpp dense.cpp elimination.cpp error_bound.cpp factor.cpp
  instance.cpp lazy_form.cpp matrix.cpp names.cpp network.cpp panel_matrix.cpp plan.cpp
  sample_gains.cpp scaling.cpp simd.cpp stationarity_proof.cpp triangular.cpp
  validate.cpp variable_units.cpp workspace.cpp)
target_link_libraries(dfgm_qp PRIVATE Eigen3::Eigen fmt::fmt dfgm_highway)
target_compile_options(dfgm_qp PRIVATE -fno-math-errno)  # a call of sqrt would spill all registers
dfgm_link_cxx_runtime_for_c(dfgm_qp)
# The first four include themselves; elimination.cpp is slow to compile and rarely changes.
set_source_files_properties(simd.cpp cached_form.cpp lazy_form.cpp block_product.cpp elimination.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(gradient)
