# The BLAS is loaded at run time, so nothing here needs one to build or to start.
dfgm_library(dfgm_baseline blas.cpp)
target_link_libraries(dfgm_baseline PUBLIC dfgm_qp PRIVATE dfgm_cpu ${CMAKE_DL_LIBS})
