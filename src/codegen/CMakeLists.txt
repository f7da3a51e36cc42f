dfgm_library(dfgm_codegen
  assembly.cpp controller.cpp controller_data.cpp controller_samples.cpp files.cpp footprint.cpp
  operations.cpp prefix.cpp problem.cpp self_test.cpp solver_data.cpp tables.cpp)
dfgm_embed(dfgm_codegen runtime c h)
dfgm_embed(dfgm_codegen ../core h)
target_link_libraries(dfgm_codegen PUBLIC dfgm_io PRIVATE Eigen3::Eigen fmt::fmt)
target_compile_definitions(dfgm_codegen PRIVATE DFGM_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and building strings is slow to optimise.
target_compile_options(dfgm_codegen PRIVATE $<$<CONFIG:Release>:-O1>)
