pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Every test runs inside a sealed network of its own. Status 77 means "skipped".
function(add_sealed_test name)
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/scripts/lab ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT
    "SMARTSCAN=${PROJECT_BINARY_DIR}/smartscan;SHARED=${PROJECT_SOURCE_DIR}/../shared;SOURCE=${PROJECT_SOURCE_DIR}")
endfunction()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC ss_base PkgConfig::CMOCKA)

# LAYER/NAME_test.c is a program linked to that layer.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.c)
foreach(source ${programs})
  get_filename_component(layer ${source} DIRECTORY)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${layer}_${name} ${source})
  target_include_directories(${layer}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/${layer})
  target_link_libraries(${layer}_${name} PRIVATE ss_${layer} test_support)
  add_sealed_test(${layer}_${name} $<TARGET_FILE:${layer}_${name}>)
endforeach()

file(GLOB scripts CONFIGURE_DEPENDS e2e/*_test.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_sealed_test(e2e_${name} ${script})
endforeach()

add_subdirectory(fuzz)
