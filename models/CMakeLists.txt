add_subdirectory(aie)
add_subdirectory(gpu)
