# Installation and packages. Every installed path is relative, so the prefix can be moved.
#
# Copyright 2027 The DelayQueue authors. Distributed under the Boost Software License,
# Version 1.0. See LICENSE_1_0.txt or https://www.boost.org/LICENSE_1_0.txt

include(CMakePackageConfigHelpers)

set(config_folder share/cmake/boost_delay_queue)
configure_file("${CMAKE_CURRENT_LIST_DIR}/config.cmake.in" boost_delay_queue-config.cmake @ONLY)
configure_file("${CMAKE_CURRENT_LIST_DIR}/boost_delay_queue.pc.in" boost_delay_queue.pc @ONLY)
write_basic_package_version_file(boost_delay_queue-config-version.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/ DESTINATION include)
install(TARGETS boost_delay_queue EXPORT targets INCLUDES DESTINATION include)
install(EXPORT targets NAMESPACE Boost:: DESTINATION ${config_folder})
install(FILES "${PROJECT_BINARY_DIR}/boost_delay_queue-config.cmake"
    "${PROJECT_BINARY_DIR}/boost_delay_queue-config-version.cmake" DESTINATION ${config_folder})
install(FILES "${PROJECT_BINARY_DIR}/boost_delay_queue.pc" DESTINATION share/pkgconfig)
install(FILES LICENSE_1_0.txt DESTINATION share/doc/boost_delay_queue)
install(DIRECTORY example/scheduler DESTINATION share/doc/boost_delay_queue/examples)
install(FILES "${CMAKE_CURRENT_LIST_DIR}/delay_queue_gdb.py" DESTINATION share/boost_delay_queue)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME libboost-delay-queue-dev)
set(CPACK_PACKAGE_FILE_NAME boost_delay_queue-${PROJECT_VERSION})
set(CPACK_PACKAGE_CONTACT "The DelayQueue authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libboost-thread-dev (>= ${oldest_boost})")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A header-only C++23 library. It is not an official Boost library.")
include(CPack)
