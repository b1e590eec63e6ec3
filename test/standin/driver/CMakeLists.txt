# The stand-in for NVIDIA's driver and libraries. Each has the real one's file name.
include_directories(SYSTEM ${CUPOLA_CUDA_INCLUDE})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

function(add_standin name version)
  add_library(standin_${name} SHARED ${ARGN})
  set_target_properties(standin_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/standin/lib")
  target_link_libraries(standin_${name} PRIVATE ${CMAKE_DL_LIBS})
endfunction()

add_standin(cuda 1 context.cc device.cc faults.cc graph.cc ipc.cc memory.cc module.cc stream.cc transfer.cc)
target_link_libraries(standin_cuda PRIVATE runner)
add_standin(nvrtc 13 faults.cc nvrtc.cc)
add_standin(cublas 13 cublas.cc cublas_solving.cc)
target_link_libraries(standin_cublas PRIVATE standin_cuda)
if(TARGET cupola_nvml)
  add_standin(nvidia-ml 1 faults.cc nvml.cc)
endif()
foreach(library cusolver cufft cusparse)
  file(GLOB sources CONFIGURE_DEPENDS ${library}*.cc)
  add_standin(${library} 12 ${sources})
  target_link_libraries(standin_${library} PRIVATE standin_cuda)
endforeach()
if(CUPOLA_NCCL_INCLUDE)
  add_standin(nccl 2 nccl.cc)
  target_link_libraries(standin_nccl PRIVATE standin_cuda)
endif()

# cuSOLVER as it was before CUDA 12.6.
file(CONFIGURE OUTPUT old.map CONTENT "{ local: cusolverDnXsyevBatched*; cusolverDnXgeev*; };")
add_library(standin_old_cusolver SHARED $<TARGET_OBJECTS:standin_cusolver>)
set_target_properties(standin_old_cusolver PROPERTIES OUTPUT_NAME cusolver SOVERSION 12
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/standin/old")
target_link_libraries(standin_old_cusolver PRIVATE standin_cuda ${CMAKE_DL_LIBS}
                      "-Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/old.map")

add_library(nvtx_tool MODULE nvtx_tool.cc)
set_target_properties(nvtx_tool PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/standin")

add_executable(probe probe.cc)
set_target_properties(probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/standin")
target_link_libraries(probe PRIVATE standin_cuda standin_nvrtc standin_cublas)
