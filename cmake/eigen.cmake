# Finds Eigen, or else fetches it. scripts/lib/toolchain.ts installs the same version.
set(eigen_version 5.0.1)

# It is only headers, so the host's copy serves WebAssembly too.
find_package(Eigen3 ${eigen_version} EXACT QUIET NO_MODULE
  HINTS "${argand_cache}/eigen-${eigen_version}" NO_CMAKE_FIND_ROOT_PATH)

add_library(eigen INTERFACE)
if(Eigen3_FOUND)
  target_link_libraries(eigen INTERFACE Eigen3::Eigen)
else()
  include(FetchContent)
  # A subfolder without a CMakeLists.txt keeps Eigen's own targets out of this build.
  FetchContent_Declare(Eigen3
    GIT_REPOSITORY https://gitlab.com/libeigen/eigen.git GIT_TAG ${eigen_version} GIT_SHALLOW ON
    SOURCE_SUBDIR Eigen)
  FetchContent_MakeAvailable(Eigen3)
  target_include_directories(eigen SYSTEM INTERFACE ${eigen3_SOURCE_DIR})
endif()

# With this flag, a complex product makes no library call to recover infinities from NaN. A complex
# quotient still avoids overflow.
target_compile_options(eigen INTERFACE -fcx-fortran-rules)
