dfgm_test(review_test checks_test.cpp budgets_test.cpp)
target_link_libraries(review_test PRIVATE dfgm_review)
dfgm_emulated_test(review_test "ReviewBudgets.HoldOnADevice")
