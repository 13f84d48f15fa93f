cmake_minimum_required(VERSION 3.25)
include(cmake/prefer_cached_toolchain.cmake)
project(argand LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(src .)

# -fwrapv: integers wrap around, as TensorFlow's do.
# -fno-strict-aliasing: tensor data is copied as integers and read as floats.
# -ffp-contract=off: multiply-adds are fused only where the code asks. Clang 21 miscompiles relaxed
#   SIMD with -ffp-contract=fast.
# -fno-optimize-sibling-calls: Clang 21 drops results when it turns a recursive maximum of integer
#   vectors into a loop.
add_compile_options(
  -fwrapv -fno-strict-aliasing -ffp-contract=off -fno-optimize-sibling-calls -Wall -Wextra)

# Hot sources hold the loops: they are compiled for speed, once per kind of SIMD. Cold sources
# are all the others, with the files of src/compute that only make plans or code, or divide work. They are
# compiled once, for size.
file(GLOB_RECURSE hot_sources CONFIGURE_DEPENDS src/compute/*.cpp)
list(FILTER hot_sources EXCLUDE REGEX "/(generated/.*|cost|resample|roots|tiled_convolution|window_functions)\\.cpp$")
list(APPEND hot_sources
  ${PROJECT_SOURCE_DIR}/src/ops/elementwise/functors.cpp
  ${PROJECT_SOURCE_DIR}/bindings/kernels/functors.cpp)
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS src/*.cpp bindings/kernels/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS bindings/*.cpp)
list(APPEND cold_sources ${binding_sources})

# Linear algebra is a module of its own, on Eigen and src/core.
file(GLOB linalg_sources CONFIGURE_DEPENDS src/linalg/*.cpp)
list(REMOVE_ITEM cold_sources ${hot_sources} ${linalg_sources})
option(ARGAND_LINALG "Build the WebAssembly module for linear algebra, which needs Eigen" ON)
if(ARGAND_LINALG OR NOT EMSCRIPTEN)
  include(cmake/eigen.cmake)
endif()

# Parsing these is most of a file's compile time, so they are precompiled.
set(standard_headers
  <algorithm> <array> <cmath> <functional> <map> <memory> <numeric> <optional> <span> <string>
  <variant> <vector>)

if(EMSCRIPTEN)
  include(cmake/wasm.cmake)
else()
  enable_testing()
  include(cmake/native.cmake)
endif()
