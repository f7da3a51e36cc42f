# The passes over the examples, which take the time of training.
dfgm_library(dfgm_fit fit.cpp normal_equations.cpp trainer.cpp training.cpp)
target_link_libraries(dfgm_fit PUBLIC dfgm_qp PRIVATE Eigen3::Eigen)

dfgm_library(dfgm_learn
  samples.cpp coding.cpp budget_meter.cpp comparison.cpp learn.cpp learn_report.cpp)
target_link_libraries(dfgm_learn PUBLIC dfgm_fit dfgm_loops dfgm_report PRIVATE dfgm_cpu Eigen3::Eigen)
# Nothing here is hot, and building strings is slow to optimise.
target_compile_options(dfgm_learn PRIVATE $<$<CONFIG:Release>:-O1>)
