dfgm_library(dfgm_batch_fixtures fixtures.cpp)
target_link_libraries(dfgm_batch_fixtures PUBLIC dfgm_solver dfgm_test_support GTest::gtest
                                          PRIVATE dfgm_cpu)
target_compile_options(dfgm_batch_fixtures PRIVATE -O0)

dfgm_test(batch_test choice_test.cpp scheduler_test.cpp devices_test.cpp host_test.cpp pipeline_test.cpp)
target_link_libraries(batch_test PRIVATE dfgm::dfgm dfgm_batch_fixtures)
dfgm_emulated_test(batch_test "*Neighbours*cuda_f32:AutomaticBatch.*")
