dfgm_library(dfgm_qp
  block_product.cpp dense.cpp elimination.cpp error_bound.cpp factor.cpp
  forms.cpp instance.cpp matrix.cpp names.cpp network.cpp panel_matrix.cpp plan.cpp
  sample_gains.cpp scaling.cpp simd.cpp stationarity_proof.cpp triangular.cpp
  validate.cpp variable_units.cpp workspace.cpp)
target_link_libraries(dfgm_qp PRIVATE Eigen3::Eigen fmt::fmt dfgm_highway)
target_compile_options(dfgm_qp PRIVATE -fno-math-errno)  # a call of sqrt would spill all registers
dfgm_link_cxx_runtime_for_c(dfgm_qp)
# The first three include themselves; elimination.cpp is slow to compile and rarely changes.
set_source_files_properties(simd.cpp forms.cpp block_product.cpp elimination.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# GCC's cap on a file's growth would leave calls in the smallest solves, at a cost of 5 %.
set_source_files_properties(forms.cpp PROPERTIES COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=1000;--param=large-function-growth=1000>")

add_subdirectory(gradient)
