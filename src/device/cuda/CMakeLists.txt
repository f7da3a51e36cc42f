if(NOT DFGM_CUDA)
  dfgm_library(dfgm_cuda disabled.cpp)
  target_link_libraries(dfgm_cuda PUBLIC dfgm_gpu)
  return()
endif()

find_package(Threads REQUIRED)

dfgm_library(dfgm_cuda borrow.cpp compiler.cpp devices.cpp driver.cpp queue.cpp runtime.cpp)
target_include_directories(dfgm_cuda SYSTEM PRIVATE ${DFGM_CUDA_HEADERS})
target_compile_definitions(dfgm_cuda PRIVATE DFGM_CUDA_LIBRARIES="${DFGM_CUDA_LIBRARIES}")
target_link_libraries(dfgm_cuda PUBLIC dfgm_gpu PRIVATE fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
