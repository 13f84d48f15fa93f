# There are four builds: plain or relaxed SIMD, each on private or shared memory. The memory is
# chosen at link time, since atomic instructions are valid on both kinds.
add_compile_options(-msimd128 -matomics -fwasm-exceptions -fno-threadsafe-statics -DNDEBUG)

# libc++'s other std::function has no table of virtual functions for each lambda.
add_compile_definitions(_LIBCPP_ABI_OPTIMIZED_FUNCTION)

# The loops are vectorised by hand, so -O3 and the SLP vectoriser would only add to the download.
# Strength reduction hides constant offsets that WebAssembly's loads and stores take for free.
set(hot_options -O2 -fno-slp-vectorize -fno-unroll-loops "SHELL:-mllvm -disable-lsr")

# Every kernel call passes through these files, and for small tensors they are most of its time.
# They are built with -Os, because at -Oz nothing in them would be inlined.
set(warm_sources
  bindings/arguments.cpp bindings/kernels/elementwise.cpp bindings/session.cpp bindings/tensor_store.cpp
  src/core/block.cpp src/core/buffer.cpp src/core/parallel.cpp src/core/shape.cpp src/core/thread_pool.cpp
  src/core/tensor.cpp src/ops/elementwise/elementwise.cpp src/ops/movement/region.cpp
  src/ops/plan.cpp src/program/program.cpp)
list(TRANSFORM warm_sources PREPEND ${PROJECT_SOURCE_DIR}/)
list(REMOVE_ITEM cold_sources ${warm_sources})

function(add_objects name options)
  add_library(${name} OBJECT ${ARGN})
  target_compile_options(${name} PRIVATE ${options} -fno-rtti -DEMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  target_precompile_headers(${name} PRIVATE ${standard_headers})
endfunction()

# Only the cold sources get link-time optimisation. If the hot ones did too, cold code would be
# inlined into them.
add_objects(cold "-Oz;-flto" ${cold_sources} bindings/wasm/exports.cpp)
add_objects(warm -Os ${warm_sources})
add_objects(workers -O2 bindings/wasm/workers.cpp)
add_objects(plain_loops "${hot_options}" ${hot_sources})
add_objects(relaxed_loops "${hot_options};-mrelaxed-simd" ${hot_sources})

option(ARGAND_FUNCTION_NAMES "Keep function names, for profilers" OFF)

add_link_options(
  # At -Oz, the C library's log and pow come without their 10 KB of tables.
  -Oz -fwasm-exceptions --no-entry
  $<$<BOOL:${ARGAND_FUNCTION_NAMES}>:--profiling-funcs>
  # conda-forge's newest binaryen is a little older than Emscripten expects, and has all it uses.
  -Wno-version-check
  # Binaryen ignores noinline, and would fold every short loop into its only caller. Its merging of
  # similar functions adds a call to each, and saves nothing that compression does not.
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=20,--skip-pass=merge-similar-functions
  # LLVM inlines a function's only call at almost any cost, by a bonus of 15,000. This leaves 100 of
  # that, because instances of a template compress better while they stay apart from their callers.
  -Wl,-mllvm,-inline-threshold=-14900
  -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB)

# The glue, which is Emscripten's JavaScript, is given a compiled module, so it needs nothing from
# its host. ENVIRONMENT=web avoids `self.location`, which worklets and workerd lack. TEXTDECODER=1
# adds a fallback for hosts without a TextDecoder, which -Oz would leave out.
# Generated functions join the table. exports.js keeps the names that workers need to add them.
set(backend_options
  -lembind -lexports.js -sALLOW_TABLE_GROWTH --js-library=${PROJECT_SOURCE_DIR}/bindings/wasm/install_function.js
  --js-library=${PROJECT_SOURCE_DIR}/bindings/wasm/call_extension.js
  -fno-rtti -sEMBIND_AOT -sDYNAMIC_EXECUTION=0 -sINITIAL_MEMORY=16MB
  -sMODULARIZE -sENVIRONMENT=web -sTEXTDECODER=1 -sINCOMING_MODULE_JS_API=instantiateWasm,wasmMemory)

foreach(simd plain relaxed)
  add_executable(${simd})
  target_link_libraries(${simd} PRIVATE cold warm ${simd}_loops)
  target_link_options(${simd} PRIVATE ${backend_options})

  add_executable(${simd}-threads)
  target_link_libraries(${simd}-threads PRIVATE cold warm ${simd}_loops workers)
  target_link_options(${simd}-threads PRIVATE
    ${backend_options} -sSHARED_MEMORY -sIMPORTED_MEMORY -sENVIRONMENT=web,worker)
endforeach()

if(ARGAND_LINALG)
  # Eigen has no vector code for WebAssembly, but Emscripten translates that for SSE.
  add_executable(linalg ${linalg_sources} bindings/linalg/exports.cpp bindings/linalg/kernels.cpp
    bindings/arguments.cpp src/core/block.cpp src/core/buffer.cpp src/core/cache.cpp
    src/core/data_format.cpp src/core/dtype.cpp src/core/error.cpp src/core/shape.cpp src/core/tensor.cpp)
  target_compile_options(linalg PRIVATE -O2 -msse4.1)
  target_link_libraries(linalg PRIVATE eigen)
  target_link_options(linalg PRIVATE -sINITIAL_MEMORY=4MB -sSTANDALONE_WASM)
  set_target_properties(linalg PROPERTIES SUFFIX .wasm)
endif()
