find_package(Threads REQUIRED)

dfgm_library(dfgm_solver backends.cpp engine.cpp lazy_engine.cpp respond.cpp solver.cpp)
target_sources(dfgm_solver PRIVATE
  batch/batch.cpp batch/choice.cpp batch/device_batch.cpp batch/devices.cpp
  batch/iterating_worker.cpp batch/job.cpp batch/pipeline.cpp batch/scheduler.cpp
  batch/solving_worker.cpp batch/thread_pool.cpp)
target_link_libraries(dfgm_solver PUBLIC dfgm_qp
                                  PRIVATE dfgm_reference dfgm_cpu dfgm_opencl dfgm_cuda fmt::fmt)
target_link_libraries(dfgm_solver PRIVATE Threads::Threads)
