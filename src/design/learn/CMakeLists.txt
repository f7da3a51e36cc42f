find_package(nlohmann_json REQUIRED)

# The passes over the examples, which take the time of training.
dfgm_library(dfgm_fit
  fit.cpp normal_equations.cpp trainer.cpp training.cpp
  newton_trainers.cpp
  gradient_trainers.cpp)
target_link_libraries(dfgm_fit PUBLIC dfgm_qp PRIVATE fmt::fmt)

dfgm_library(dfgm_learn
  samples.cpp coding.cpp budget_meter.cpp comparison.cpp learn.cpp
  learn_page.cpp learn_text.cpp)
target_link_libraries(dfgm_learn PUBLIC dfgm_fit dfgm_loops dfgm_report
                                 PRIVATE dfgm_cpu fmt::fmt nlohmann_json::nlohmann_json)
# Nothing here is hot, and building strings is slow to optimise.
target_compile_options(dfgm_learn PRIVATE $<$<CONFIG:Release>:-O1>)
