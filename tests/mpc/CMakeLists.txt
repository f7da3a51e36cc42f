dfgm_test(controller_test known_answers_test.cpp limits_test.cpp recovery_test.cpp refusals_test.cpp
                          running_test.cpp
                          target_test.cpp)
target_link_libraries(controller_test PRIVATE dfgm::dfgm dfgm_allocation_counter)
dfgm_emulated_test(controller_test "*/KnownAnswer.*cuda_f32*:ResidentController.*")

dfgm_test(formulation_test algebra_test.cpp feature_pairs_test.cpp uncondensed_model.cpp
                           uncondensed_plan.cpp defaults_test.cpp units_test.cpp)
target_link_libraries(formulation_test PRIVATE dfgm_sim Eigen3::Eigen)
set_target_properties(formulation_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
