wavecheck_folder(device EXCLUDE "emulator/" USES support model LINKS ZLIB::ZLIB PkgConfig::libzstd PkgConfig::re2)

file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS compiler/include/*.h)
wavecheck_embed(wavecheck_device kernel_headers ${CMAKE_CURRENT_SOURCE_DIR}/compiler/include ${kernel_headers})

wavecheck_embed(wavecheck_device probe_files ${CMAKE_CURRENT_SOURCE_DIR}/selftest ${CMAKE_CURRENT_SOURCE_DIR}/selftest/probes.txt)

if(WAVECHECK_EMULATOR)
  add_subdirectory(emulator)
else()
  # One left by an earlier build would be loaded, however far the rest has moved on.
  file(REMOVE ${PROJECT_BINARY_DIR}/libwavecheck_emulator.so)
endif()
