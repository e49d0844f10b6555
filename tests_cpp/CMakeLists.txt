cmake_minimum_required(VERSION 3.24)
project(ndops_tests LANGUAGES CXX)

cmake_path(GET PROJECT_SOURCE_DIR PARENT_PATH repository)
set(NDOPS_LIBRARY "${repository}/target/release/libndops.so" CACHE FILEPATH "The library to test")
set(NDOPS_INCLUDE_DIR "${repository}/include" CACHE PATH "The folder that holds ndops.h")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# An installed GoogleTest is used if there is one.
include(FetchContent)
FetchContent_Declare(googletest
  GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.17.0 GIT_SHALLOW ON
  FIND_PACKAGE_ARGS NAMES GTest)
FetchContent_MakeAvailable(googletest)

add_compile_options(-Wall -Wextra -Werror)

find_package(Threads REQUIRED)
enable_testing()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(support OBJECT ${support_sources})
target_include_directories(support PUBLIC "${PROJECT_SOURCE_DIR}" "${NDOPS_INCLUDE_DIR}")
target_link_libraries(support PUBLIC "${NDOPS_LIBRARY}" GTest::gtest Threads::Threads)
# Parse GoogleTest once, not once per file.
target_precompile_headers(support PRIVATE <gtest/gtest.h> <cmath> <functional> <thread>)

function(add_suite name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE support)
  target_precompile_headers(${name} REUSE_FROM support)
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_suite(ndops_tests ${test_sources})

# The C++ binding, whose op functions are generated from the library under test.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB generator_sources CONFIGURE_DEPENDS "${repository}/bindings/generator/*.py")
set(ops_header "${PROJECT_BINARY_DIR}/include/ndops/ops.hpp")
add_custom_command(OUTPUT "${ops_header}"
  COMMAND Python3::Interpreter -m generator cpp "${NDOPS_LIBRARY}" "${ops_header}"
  DEPENDS "${NDOPS_LIBRARY}" ${generator_sources}
  WORKING_DIRECTORY "${repository}/bindings")
add_custom_target(ops_header DEPENDS "${ops_header}")
add_dependencies(support ops_header)
target_include_directories(support PUBLIC "${repository}/bindings/cpp" "${PROJECT_BINARY_DIR}/include")
file(GLOB binding_sources CONFIGURE_DEPENDS binding/*.cpp)
target_sources(ndops_tests PRIVATE ${binding_sources})

# These add ops that cannot be removed, so they get a process of their own.
file(GLOB registration_sources CONFIGURE_DEPENDS registration/*.cpp)
add_suite(ndops_registration_tests ${registration_sources})

# These replace malloc, so they get a process of their own.
file(GLOB allocation_sources CONFIGURE_DEPENDS allocation/*.cpp)
add_suite(ndops_allocation_tests ${allocation_sources})

file(GLOB glow_sources CONFIGURE_DEPENDS glow/*.cpp)
add_suite(ndops_glow_tests ${glow_sources})
