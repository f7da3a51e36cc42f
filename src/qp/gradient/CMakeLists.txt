dfgm_library(dfgm_reference reference.cpp)
target_link_libraries(dfgm_reference PUBLIC dfgm_qp)

dfgm_library(dfgm_cpu cpu.cpp)
target_link_libraries(dfgm_cpu PUBLIC dfgm_qp PRIVATE dfgm_highway)
set_target_properties(dfgm_cpu PROPERTIES UNITY_BUILD OFF)  # cpu.cpp includes itself
