find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SYSTEMC REQUIRED IMPORTED_TARGET systemc)

add_library(systemc INTERFACE)
target_link_libraries(systemc INTERFACE PkgConfig::SYSTEMC)
# Debian builds SystemC as C++17, and a symbol of the library encodes that.
target_compile_definitions(systemc INTERFACE SC_CPLUSPLUS=201703L)

add_library(mlir INTERFACE)
target_include_directories(mlir SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(mlir INTERFACE MLIR LLVM)
