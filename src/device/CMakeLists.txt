dfgm_library(dfgm_gpu
  arrays/layout.cpp
  arrays/self_check.cpp
  arrays/solver.cpp
  arrays/worker.cpp
  batch/batch.cpp
  batch/choice.cpp
  batch/kernel.cpp
  batch/layout.cpp
  batch/slot.cpp
  batch/tensor_layout.cpp
  device_backend.cpp
  kernel_choice.cpp
  kernel_sources.cpp
  known_answer.cpp
  large/checksum.cpp
  large/forms.cpp
  large/layout.cpp
  large/one_launch.cpp
  large/phases.cpp
  large/products.cpp
  one_group.cpp
  runtime.cpp)
dfgm_embed(dfgm_gpu kernels cl cuh)
dfgm_embed(dfgm_gpu ../core h)
# An object of its own, so that the emulator's tests can link other kernels in its place.
set_source_files_properties(kernel_sources.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(dfgm_gpu PUBLIC dfgm_qp PRIVATE dfgm_reference Eigen3::Eigen fmt::fmt)

add_subdirectory(opencl)
add_subdirectory(cuda)
