dfgm_library(dfgm_tune
  search.cpp
  methods/ant_colony.cpp methods/bacterial_foraging.cpp methods/bee_colony.cpp
  methods/cat_swarm.cpp methods/clonal_selection.cpp methods/evolutionary.cpp
  methods/frog_leaping.cpp methods/memetic.cpp methods/particle_swarm.cpp methods/random_search.cpp
  factors.cpp evaluator.cpp score.cpp selection.cpp tune.cpp tune_report.cpp)
target_link_libraries(dfgm_tune PUBLIC dfgm_loops dfgm_report PRIVATE dfgm_review Eigen3::Eigen)
# The time goes into the closed loops, and nothing here is hot.
target_compile_options(dfgm_tune PRIVATE $<$<CONFIG:Release>:-O1>)
