find_package(nlohmann_json REQUIRED)

dfgm_test(cli_test command_line.cpp
  bench_test.cpp devices_test.cpp errors_test.cpp progress_test.cpp solve_test.cpp timing_test.cpp
  batch_test.cpp blas_test.cpp iter_test.cpp
  examples_test.cpp learn_test.cpp review_test.cpp simulate_test.cpp tune_test.cpp)
# The work is done by another process, so optimising this one only slows the build.
target_compile_options(cli_test PRIVATE -O0)
target_compile_definitions(cli_test PRIVATE DFGM_PROGRAM="$<TARGET_FILE:dfgm_cli>"
                                            DFGM_VERSION="${PROJECT_VERSION}")
target_link_libraries(cli_test PRIVATE dfgm::dfgm dfgm::io fmt::fmt nlohmann_json::nlohmann_json)
target_link_libraries(cli_test PRIVATE dfgm_baseline dfgm_report dfgm_test_machines)
add_dependencies(cli_test dfgm_cli first_controller oscillating_masses)
