cmake_minimum_required(VERSION 3.21)
project(smartscan VERSION 0.1.0 LANGUAGES C)

option(SMARTSCAN_WERROR "Treat warnings as errors" OFF)
set(SMARTSCAN_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE SMARTSCAN_VERSION="${PROJECT_VERSION}")
# No fused multiply-add: a seed must give the same scan on every processor.
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -ffp-contract=off -fno-math-errno
                    -fno-trapping-math)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-march=x86-64-v2)
endif()
if(SMARTSCAN_WERROR)
  add_compile_options(-Werror)
endif()
if(SMARTSCAN_SANITIZE)
  add_compile_options(-fsanitize=${SMARTSCAN_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SMARTSCAN_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(BASE REQUIRED IMPORTED_TARGET glib-2.0 zlib libarchive libsodium json-c expat)
pkg_check_modules(MMDB REQUIRED IMPORTED_TARGET libmaxminddb)
pkg_check_modules(NET REQUIRED IMPORTED_TARGET libpcap libmnl libxdp libcap)
find_library(CSV_LIBRARY csv REQUIRED)
# XGBoost's CMake package needs its command-line tool, and not every build has a .pc file.
find_library(XGBOOST_LIBRARY xgboost REQUIRED)
find_path(XGBOOST_INCLUDE xgboost/c_api.h REQUIRED)

# One library per folder of src/; the arguments after its name are what it may use.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  if(sources)
    add_library(ss_${name} STATIC ${sources})
    target_include_directories(ss_${name} PUBLIC include)
    target_link_libraries(ss_${name} PUBLIC ${ARGN})
  endif()
endfunction()

add_layer(base PkgConfig::BASE ${CSV_LIBRARY} Threads::Threads m)
add_layer(learn ss_base ${XGBOOST_LIBRARY})
add_layer(geo ss_base PkgConfig::MMDB)
add_layer(net ss_base PkgConfig::NET)
add_layer(certify ss_base)
add_layer(plan ss_learn ss_geo)
set(prior ${PROJECT_SOURCE_DIR}/models/prior)
set_source_files_properties(src/plan/adaptive/models.c PROPERTIES
  COMPILE_DEFINITIONS SMARTSCAN_PRIOR="${prior}"
  OBJECT_DEPENDS "${prior}/prior-blocks.json;${prior}/prior-addresses.json")
add_layer(scan ss_plan ss_certify)
add_layer(study ss_scan)
add_layer(cli ss_study ss_net)

add_executable(smartscan src/cli/main.c)
target_link_libraries(smartscan PRIVATE ss_cli)
set_target_properties(smartscan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_executable(train-prior EXCLUDE_FROM_ALL src/tools/train_prior.c)
target_link_libraries(train-prior PRIVATE ss_scan)
add_executable(make-synthetic EXCLUDE_FROM_ALL src/tools/make_synthetic.c)
target_link_libraries(make-synthetic PRIVATE ss_scan)

install(TARGETS smartscan)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
