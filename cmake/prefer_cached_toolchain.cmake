# `npm test` may have installed a compiler with a Catch2 that suits it. Use the pair, unless the user
# has chosen a compiler. scripts/lib/toolchain.ts knows the same folder.
if(DEFINED ENV{XDG_CACHE_HOME})
  set(argand_cache "$ENV{XDG_CACHE_HOME}/argand")
else()
  set(argand_cache "$ENV{HOME}/.cache/argand")
endif()
set(cached_toolchain "${argand_cache}/toolchain-1")

if(EXISTS "${cached_toolchain}/bin/clang++" AND NOT DEFINED ENV{CXX}
   AND NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  set(CMAKE_CXX_COMPILER "${cached_toolchain}/bin/clang++" CACHE FILEPATH "")
  set(CMAKE_PREFIX_PATH "${cached_toolchain}" CACHE PATH "")
  set(CMAKE_BUILD_RPATH "${cached_toolchain}/lib" CACHE PATH "")
endif()
