# The manual pages and completions, and everything that is installed.
set(manual ${PROJECT_BINARY_DIR}/manual)
set(manual_source ${PROJECT_SOURCE_DIR}/src/tools/manual)
file(GLOB manual_sources CONFIGURE_DEPENDS ${manual_source}/*.c)
add_executable(make-manual ${manual_sources})
target_link_libraries(make-manual PRIVATE ss_cli)
target_compile_definitions(make-manual PRIVATE SMARTSCAN_DOCS="${CMAKE_INSTALL_FULL_DOCDIR}")
string(TIMESTAMP today %Y-%m-%d UTC)
add_custom_command(
  OUTPUT ${manual}/smartscan ${manual}/_smartscan
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${manual}
  COMMAND make-manual ${manual_source} ${manual} ${today}
  DEPENDS make-manual ${manual_source}/completion.bash.in ${manual_source}/completion.zsh.in
  COMMENT "Writing the manual pages and completions"
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual}/smartscan)

# Debian's zsh looks in another folder under /usr than under /usr/local.
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  set(zsh_folder vendor-completions)
else()
  set(zsh_folder site-functions)
endif()

install(TARGETS smartscan)
install(DIRECTORY ${manual}/man1 TYPE MAN)
install(FILES ${manual}/smartscan DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${manual}/_smartscan DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder})
install(DIRECTORY models DESTINATION ${CMAKE_INSTALL_DATADIR}/smartscan PATTERN README.md EXCLUDE)
# The pages link to each other as they do in the checkout.
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(FILES models/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/models)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS)
