dfgm_library(dfgm_review
  review.cpp page.cpp budgets.cpp trial.cpp linear_loop.cpp
  conditioning.cpp conflicts.cpp offset.cpp poles.cpp rounding.cpp)
target_link_libraries(dfgm_review PUBLIC dfgm_loops dfgm_report PRIVATE Eigen3::Eigen)
# The time goes into the solver and the decompositions, which are compiled elsewhere.
target_compile_options(dfgm_review PRIVATE $<$<CONFIG:Release>:-O1>)
