# The Debian package; scripts/build-package makes it.
set(SMARTSCAN_MAINTAINER "smartscan developers <smartscan@example.invalid>" CACHE STRING
    "The package's Maintainer field")

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT ${SMARTSCAN_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "network scanner that learns where hosts answer")
set(CPACK_PACKAGE_DESCRIPTION
"smartscan is a ZMap-style scanner for Internet measurement and for your own
networks. It skips the addresses that are unlikely to answer, and proves from
a hidden random sample that it found the share of hosts that you asked for.

It also generates IPv6 targets, and raises alarms on BGP routing data.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The linker does not see these: OpenBLAS is loaded on demand, and figures name their font.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0, fonts-dejavu-core")
# For the examples.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "jq, parallel")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-policy.cmake)
include(CPack)
