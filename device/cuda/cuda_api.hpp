#pragma once

#include <cstddef>

#include "device/gpu/runtime_library.hpp"

namespace wavecheck {

/// The calls that we make to the CUDA driver. The newest, cuFuncGetParamInfo, came with CUDA 12.4.
struct CudaApi {
  using Result = int;  // CUresult
  using Address = unsigned long long;
  using Context = struct CudaContext*;
  using Module = struct CudaModule*;
  using Function = struct CudaFunction*;
  using Stream = struct CudaStream*;

  enum DeviceAttribute { kCapabilityMajor = 75, kCapabilityMinor = 76, kSharedBytesWithOptIn = 97 };
  enum FunctionAttribute { kMaxThreads = 0, kStaticSharedBytes = 1, kMaxDynamicSharedBytes = 8 };
  enum Failure { kInvalidImage = 200, kNoBinaryForGpu = 209, kInvalidPtx = 218, kNotFound = 500 };

  RuntimeLibrary library;

  Result (*init)(unsigned) = library["cuInit"];
  Result (*driver_version)(int*) = library["cuDriverGetVersion"];
  Result (*error_name)(Result, const char**) = library["cuGetErrorName"];
  Result (*device_count)(int*) = library["cuDeviceGetCount"];
  Result (*get_device)(int*, int) = library["cuDeviceGet"];
  Result (*device_name)(char*, int, int) = library["cuDeviceGetName"];
  Result (*device_attribute)(int*, DeviceAttribute, int) = library["cuDeviceGetAttribute"];
  Result (*retain_context)(Context*, int) = library["cuDevicePrimaryCtxRetain"];
  Result (*release_context)(int) = library["cuDevicePrimaryCtxRelease_v2"];
  Result (*set_context)(Context) = library["cuCtxSetCurrent"];
  Result (*allocate)(Address*, std::size_t) = library["cuMemAlloc_v2"];
  Result (*release)(Address) = library["cuMemFree_v2"];
  Result (*copy_to_device)(Address, const void*, std::size_t) = library["cuMemcpyHtoD_v2"];
  Result (*copy_to_host)(void*, Address, std::size_t) = library["cuMemcpyDtoH_v2"];
  Result (*load_module)(Module*, const void*) = library["cuModuleLoadData"];
  Result (*unload_module)(Module) = library["cuModuleUnload"];
  Result (*get_function)(Function*, Module, const char*) = library["cuModuleGetFunction"];
  Result (*parameter_info)(Function, std::size_t, std::size_t*, std::size_t*) = library["cuFuncGetParamInfo"];
  Result (*function_attribute)(int*, FunctionAttribute, Function) = library["cuFuncGetAttribute"];
  Result (*set_function_attribute)(Function, FunctionAttribute, int) = library["cuFuncSetAttribute"];
  Result (*launch)(Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream,
                   void**, void**) = library["cuLaunchKernel"];
  Result (*synchronize)() = library["cuCtxSynchronize"];
};

}  // namespace wavecheck
