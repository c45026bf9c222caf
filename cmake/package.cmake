# scripts/deb: a Debian package of what `cmake --install` installs.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavecheck project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "ROCm CI triage and kernel conformance")
set(CPACK_PACKAGE_DESCRIPTION
    "wavecheck keeps an inference engine correct on AMD GPUs. It runs partitioned
CI jobs, checks kernels against CUDA references, audits skips and tolerances,
and names the cause of each failure.")
set(CPACK_STRIP_FILES ON)
# Otherwise the folders' modes would follow the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

set(recommends python3)
if(WAVECHECK_EMULATOR)
  # A machine with a GPU has ROCm's compiler instead.
  list(APPEND recommends clang-22 lld-22 libamdhip64-dev rocm-device-libs)
endif()
# Node reads cookbooks; the libraries are for find_package(wavecheck).
file(STRINGS scripts/packages/build development_packages REGEX "-dev$")
list(JOIN recommends ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS nodejs pkg-config ${development_packages})
include(CPack)
