find_package(Threads REQUIRED)

dfgm_test(conformance_test conformance.cpp iteration_test.cpp planted_test.cpp
                           small_problems_test.cpp BY_PARAMETER reference cpu opencl cuda)
target_link_libraries(conformance_test PRIVATE dfgm::dfgm)
dfgm_emulated_test(conformance_test "*/cuda_auto_f32:*/cuda_general_f64-*.ABadSample*_f64")

dfgm_test(solver_test check_test.cpp products_test.cpp dense_test.cpp real_time_test.cpp scaling_test.cpp
                      setup_test.cpp factors_test.cpp)
target_link_libraries(solver_test PRIVATE dfgm::dfgm dfgm_allocation_counter dfgm_highway)
# It includes itself.
set_source_files_properties(factors_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

dfgm_test(active_set_test active_set_test.cpp guarantee_test.cpp)
target_link_libraries(active_set_test PRIVATE dfgm::dfgm)

dfgm_test(properties_test hard_cases_test.cpp properties_test.cpp)
target_link_libraries(properties_test PRIVATE dfgm::dfgm)

dfgm_test(update_test changing.cpp update_test.cpp)
target_link_libraries(update_test PRIVATE dfgm::dfgm dfgm_allocation_counter)

dfgm_test(threads_test threads_test.cpp)
target_link_libraries(threads_test PRIVATE dfgm_solver dfgm_batch_fixtures Threads::Threads)
dfgm_emulated_test(threads_test "*OnADevice*")

if(DFGM_TOOLS)
  dfgm_test(suites_test suites_test.cpp)
  target_link_libraries(suites_test PRIVATE dfgm::dfgm dfgm::io)
endif()
