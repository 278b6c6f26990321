# What `cmake --install` and the Debian package hold. docs/install.md lists it.
include(CMakePackageConfigHelpers)

set(data ${CMAKE_INSTALL_DATADIR}/tilegauge)
set(libraries ${CMAKE_INSTALL_LIBDIR}/tilegauge)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tilegauge)

# libMLIR lies outside the loader's default folders.
set_target_properties(tilegauge tilegauge-opt PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS tilegauge tilegauge-opt)

# The manual keeps its place beside configs/, so that its links hold.
install(DIRECTORY configs/examples configs/machines configs/schemas DESTINATION ${data}/configs)
install(DIRECTORY docs DESTINATION ${data})
install(FILES README.md LICENSE DESTINATION ${data})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(PROGRAMS tools/triton/to_workload.py DESTINATION ${data}/tools/triton)

# In the build folder, the same place leads to the sources.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data})
foreach(folder configs docs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${data}/${folder} SYMBOLIC)
endforeach()

get_target_property(rooms tilegauge_driver TILEGAUGE_ROOMS)
install(TARGETS ${rooms} ARCHIVE DESTINATION ${libraries})
foreach(folder isa/base isa/numeric sim tools/driver tools/report)
  install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilegauge/${folder} FILES_MATCHING PATTERN *.h)
endforeach()

# By their versioned files, so that a program links without the development packages of MLIR and SystemC.
get_target_property(fmt_file fmt::fmt LOCATION)
get_target_property(mlir_file MLIR LOCATION)
get_target_property(llvm_file LLVM LOCATION)
set(shared_libraries "")
foreach(file IN LISTS mlir_file llvm_file SYSTEMC_LINK_LIBRARIES fmt_file)
  file(REAL_PATH ${file} file)
  list(APPEND shared_libraries ${file})
endforeach()

configure_package_config_file(
  cmake/tilegauge-config.cmake.in tilegauge-config.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR data libraries)
write_basic_package_version_file(tilegauge-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilegauge-config.cmake ${PROJECT_BINARY_DIR}/tilegauge-config-version.cmake
              cmake/add_test.cmake DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilegauge maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator and checker for programs for AI accelerators")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs PTX, AIE designs, IPU programs, TOSA and linalg on cycle-approximate models,\nand gives values, time, and errors at source lines.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(PROJECT_IS_TOP_LEVEL)
  include(CPack)
endif()
