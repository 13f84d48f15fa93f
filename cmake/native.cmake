set(ARGAND_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

find_package(Threads REQUIRED)
find_package(Catch2 3 QUIET)
if(NOT Catch2_FOUND)
  include(FetchContent)
  FetchContent_Declare(Catch2
    GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.8.1 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
endif()

if(ARGAND_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${ARGAND_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ARGAND_SANITIZE})
endif()
if(ARGAND_SANITIZE STREQUAL "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # That library holds only an operator new, which would clash with the tests' own.
  add_link_options(-fno-sanitize-link-c++-runtime)
endif()

add_library(argand STATIC ${cold_sources} ${hot_sources})
target_link_libraries(argand PUBLIC Threads::Threads)
target_precompile_headers(argand PRIVATE ${standard_headers})

add_library(argand_linalg STATIC ${linalg_sources})
target_link_libraries(argand_linalg PUBLIC argand PRIVATE eigen)
if(ARGAND_SANITIZE)
  # Eigen's templates would take minutes longer to compile with these checks in each.
  target_compile_options(argand_linalg PRIVATE -fno-sanitize=undefined -g0)
endif()

# Tests that start threads are a program of their own, for ThreadSanitizer.
file(GLOB_RECURSE thread_test_sources CONFIGURE_DEPENDS tests/cpp/threads/*.cpp)
file(GLOB support_sources CONFIGURE_DEPENDS tests/cpp/support/*.cpp)
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
list(REMOVE_ITEM test_sources ${thread_test_sources} ${support_sources})

add_library(test_support OBJECT ${support_sources})
target_include_directories(test_support PUBLIC tests/cpp)
target_link_libraries(test_support PUBLIC argand Catch2::Catch2WithMain)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

add_test_program(unit_tests ${test_sources})
target_link_libraries(unit_tests PRIVATE argand_linalg)
add_test_program(thread_tests ${thread_test_sources})
