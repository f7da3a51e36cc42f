if(NOT DFGM_OPENCL)
  dfgm_library(dfgm_opencl disabled.cpp)
  target_link_libraries(dfgm_opencl PUBLIC dfgm_gpu)
  return()
endif()

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

dfgm_library(dfgm_opencl devices.cpp queue.cpp runtime.cpp)
target_link_libraries(dfgm_opencl PUBLIC dfgm_gpu PRIVATE fmt::fmt OpenCL::OpenCL Threads::Threads)
