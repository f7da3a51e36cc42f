# A module for each peer that ../run has installed. No part of dfgm's own build.
cmake_minimum_required(VERSION 3.25)
project(dfgm_peers LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_SHARED_MODULE_PREFIX "")

add_library(form STATIC form.cpp)
target_include_directories(form PUBLIC ../../../include)
target_compile_options(form PUBLIC -Wall -Wextra)

# peer_module(name source include_folder)
function(peer_module name source include_folder)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} SYSTEM PRIVATE ${include_folder})
  target_link_libraries(${name} PRIVATE form)
endfunction()

# daqp_module(name solver label flag...): without DAQP's timers or its checks of the input.
function(daqp_module name solver label)
  file(GLOB sources ${DAQP_DIR}/csrc/src/*.c)
  peer_module(${name} daqp.cpp ${DAQP_DIR}/csrc/include)
  target_sources(${name} PRIVATE ${sources})
  target_compile_definitions(${name} PRIVATE DAQP_ASSUME_VALID SOLVER_NAME="${solver}" BUILD_NAME="${label}")
  target_compile_options(${name} PRIVATE ${ARGN} $<$<COMPILE_LANGUAGE:C>:-w>)
  target_link_options(${name} PRIVATE ${ARGN})
endfunction()

if(EXISTS ${DAQP_DIR})
  daqp_module(plain "DAQP -O2" portable -O2)  # as generated code is compiled
  # With the floating-point flags of DAQP's own build, and optimised as a whole.
  set(fast -O3 -march=native -fassociative-math -fno-signed-zeros -fno-trapping-math -flto=auto)
  daqp_module(daqp DAQP native ${fast})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)  # shorter vectors can win on small problems
    daqp_module(daqp_256 DAQP "256-bit" ${fast} -mprefer-vector-width=256)
    add_dependencies(daqp daqp_256)
  endif()
endif()

if(EXISTS ${OSQP_DIR})
  peer_module(osqp osqp.cpp ${OSQP_DIR}/include/osqp)
  target_link_libraries(osqp PRIVATE ${OSQP_DIR}/lib/libosqp.so)
endif()

if(EXISTS ${QPOASES_DIR})
  peer_module(qpoases qpoases.cpp ${QPOASES_DIR}/include)
  target_link_libraries(qpoases PRIVATE ${QPOASES_DIR}/lib/libqpOASES.so)
endif()

if(EXISTS ${PROXQP_DIR})
  find_package(Eigen3 3.4 REQUIRED NO_MODULE)
  peer_module(proxqp proxqp.cpp ${PROXQP_DIR}/include)
  target_link_libraries(proxqp PRIVATE Eigen3::Eigen)
  target_compile_definitions(proxqp PRIVATE PROXSUITE_VECTORIZE)
  target_compile_options(proxqp PRIVATE -march=native -Wno-maybe-uninitialized -Wno-uninitialized)
endif()
