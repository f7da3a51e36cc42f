find_package(nlohmann_json REQUIRED)

dfgm_library(dfgm_report
  axis.cpp chart.cpp content.cpp line_chart.cpp numbers.cpp page.cpp timeline.cpp
  activity.cpp report.cpp signals.cpp solver_fields.cpp)
target_link_libraries(dfgm_report PUBLIC dfgm_mpc fmt::fmt nlohmann_json::nlohmann_json
                                  PRIVATE dfgm_io)
# Nothing here is hot, and building strings is slow to optimise.
target_compile_options(dfgm_report PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(dfgm_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
