find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

dfgm_executable(dfgm_cli
  main.cpp command.cpp progress.cpp
  solve.cpp simulate.cpp iter.cpp iter_cross_section.cpp iter_report.cpp paper.cpp
  tools.cpp campaign.cpp codegen.cpp devices.cpp bench.cpp)
set_target_properties(dfgm_cli PROPERTIES OUTPUT_NAME dfgm)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(dfgm_cli PRIVATE $<$<CONFIG:Release>:-O1>)
if(DFGM_SANITIZE)
  target_compile_options(dfgm_cli PRIVATE -O0)
endif()
target_compile_definitions(dfgm_cli PRIVATE DFGM_VERSION="${PROJECT_VERSION}")
target_link_libraries(dfgm_cli PRIVATE dfgm_review dfgm_campaign dfgm_tune dfgm_learn dfgm_codegen)
target_link_libraries(dfgm_cli PRIVATE dfgm_baseline dfgm_tokamak dfgm_opencl dfgm_cuda)
target_link_libraries(dfgm_cli PRIVATE dfgm::dfgm dfgm::io dfgm_report CLI11::CLI11 Threads::Threads)
