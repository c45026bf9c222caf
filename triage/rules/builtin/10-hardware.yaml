# The GPU itself: its target, its limits, its faults, its memory, and whether it is there at all.
version: 1
rules:
  - kind: lds-limit
    class: arch-unsupported
    strength: certain
    match:
      - 'out of resources?:? (shared memory|lds)'
      - '(local|shared) memory (\(\d+\) )?(size |usage |requirement )?(limit )?exceed'
      - '\blds (size|usage|limit|memory)\b.*(exceed|too large|overflow)'
      - 'exceed(s|ed|ing)? (the )?(device |hardware |maximum |max |available )*(lds|shared memory)'
      - 'uses too much (shared|local) (data|memory)'
      - 'failed to set the allowed dynamic shared memory'
      - '(not enough|insufficient|too much) (lds|shared memory)'
      - '(shared memory|smem|\blds)\b.*(larger than|greater than|over) (the )?(device |hardware |max\w* )*(limit|capacity|available)|requests? \d+ bytes of (dynamic )?shared memory'
      - '(bytes of|requested) (dynamic )?(shared memory|lds)\b[^,]*(exceed|larger than|greater than)'
    unless: '/dev/shm'
    remedy: >-
      The kernel needs more LDS than this GPU has (64 KiB on gfx942, 160 KiB on gfx950). Choose a
      smaller tile or fewer pipeline stages for this arch.
    examples:
      - 'triton.runtime.errors.OutOfResources: out of resource: shared memory, Required: 98304, Hardware limit: 65536.'
      - "error: local memory (81920) exceeds limit (65536) in 'big_tile'"
      - 'a.mlir:6:3: error: ''func.func'' op uses 592944 bytes of shared memory; exceeded the limit of 65536 bytes'
      - 'INTERNAL; driver error: Requested shared memory size of 819200 larger than allowed size of 166912'

  - kind: missing-arch
    class: arch-unsupported
    strength: certain
    match:
      - 'invalid device function|hipErrorInvalidDeviceFunction'
      - 'no kernel image is available|hipErrorNoBinaryForGpu|HIP_ERROR_NoBinaryForGpu'
      - 'unable to find code object for all current devices|Missing CO for these ISAs'
      - 'No compatible code objects? found|Cannot find CO in the bundle|no code object (found |available )?for'
      - 'HSA_STATUS_ERROR_INVALID_ISA'
      - 'TensileLibrary.*for GPU arch'
      - 'device kernel image is invalid|hipErrorInvalidImage'
      - 'has no device code compatible with'
      - 'hipErrorInvalidKernelFile|invalid kernel file|rocblas_status_arch_mismatch|BLAS_STATUS_ARCH_MISMATCH|(Could not|Cannot) (load|read) .*TensileLibrary_lazy'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(98|200|209|218)\b'
      - 'hipErrorSharedObjectInitFailed|(hip|rocm) error: shared object initialization failed|Cannot find Symbol with name|hip_code_object\.cpp.*Cannot find the function'
    remedy: >-
      The installed build holds no code for this GPU. Rebuild with its target in PYTORCH_ROCM_ARCH or
      GPU_ARCHS, or use the image made for this arch.
    examples:
      - 'RuntimeError: HIP error: invalid device function'
      - 'rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: Illegal seek for GPU arch : gfx1103'
      - 'RuntimeError: HIP error: shared object initialization failed'

  - kind: wave-size
    class: arch-unsupported
    strength: specific
    match:
      - '(wave(front)?|warp)[ _]?size\b.*(not supported|unsupported|must be|mismatch|expected|only|invalid)'
      - '(unsupported|invalid|requires?|only supports?|mismatch(ed)?)( an?)? (wave(front)?|warp)[ _]?(size|32|64)'
      - 'mask must be a 64-bit integer'
      - '(static assertion|static_assert) failed.*(wave(front)?|warp)_?size'
      - '(not supported|unsupported|mismatch).* with (wave(front)?|warp)[ _]?size|wavefrontsize(32|64)\b.*(invalid|mutually exclusive|requires)'
      - ' \[wave-size\]$'
    remedy: >-
      The kernel assumes one wave size. CDNA runs 64 lanes and RDNA 32: take the size from warpSize
      and use 64-bit lane masks.
    examples:
      - 'error: static assertion failed: The mask must be a 64-bit integer.'

  - kind: unsupported-target
    class: arch-unsupported
    strength: specific
    match:
      - '(unsupported|unknown|unrecognized|invalid) ((amd ?|hip |rocm )?(gpu|amdgpu|gfx|offload|device|hip|rocm|cuda) (target|arch(itecture)?|processor)|target id|gfx)\b'
      - '(not supported|unsupported|not available|not implemented|does not support|no support)( on| for| by)?:?( the)?( (gpu|arch|architecture|device|target))?:? .?(gfx\w+|MI\d{2,3}|navi|rdna|cdna)'
      - '\bgfx[0-9a-f]{3,4}\S* (is |are )?(currently )?(not (yet |currently )?supported|unsupported|not in )'
      - '(only (supported|available|supports?|runs?|works?|implemented)|requires?)( on| for| with)?( an?)?( amd)? \(?(gfx9|gfx1|MI[23]\d|cdna)'
      - 'gpu arch(itecture)?s?\b.*(not supported|invalid)|One of GPU archs of'
      - 'instruction not supported on this GPU|needs target feature|requires target feature'
      - 'Cannot select: (intrinsic )?%llvm\.amdgcn\.(mfma|wmma|smfmac|permlane|[fsu]+dot)'
      - 'cannot find ROCm device library for gfx'
      - 'Cannot read \S*TensileLibrary|Could not load \S*TensileLibrary|Could not initialize Tensile'
      - 'unsupported AMDGPU version|supported AMDGPU versions are'
      - 'not a recognized processor for this target'
      - 'supports? only \(?(gfx|MI[23]\d|cdna)|\bgfx\w+[ -]only\b.*(got|but|kernel|found)|(unsupported|unknown|unexpected) (gpu|device|chip|asic|isa)\b.*gfx'
      - 'KeyError: .(gfx\w+|MI\d{3}\w*)|(is not|not a) (a )?supported (amd )?(gpu|arch)|no rocblas support for gpu|operands are not valid for this GPU'
      - 'configs?/\S*(gfx\w+|MI\d{3}X)\S*\.json|hsa/gfx\w+/\S+\.co\b.*(not found|no such file)'
      - 'requires (gpu )?arch|(enabled|built|compiled|available) only (for|on) gfx|no native \w+ support on gfx|supports gfx\w+\b.*\bgot\b'
      - '(unsupported|unknown|unrecognized|invalid) (amd ?)?(target|arch(itecture)?|processor|compute capability)(\W*$|\b.*(gfx|\bsm_?\d|\bMI\d|[cr]dna))'
      - 'not supported (on|for|by) (this|the current|your) (gpu|device) arch|only supports? AMD (Instinct )?MI\d'
    unless: 'No devices? (was |were )?(found|available)'
    remedy: >-
      This code does not support the GPU's target. Gate it on the arch, or move to a release that
      supports the target.
    examples:
      - "loc(\"attention.py\":309:0): error: unsupported target: 'gfx906'"
      - 'RuntimeError: MXFP4 quantization is only supported on gfx950'
      - 'LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.wmma.f16.16x16x16.f16'
      - 'RuntimeError: opus_gemm requires GPU arch in (''gfx950'',); detected gfx942.'
      - 'ValueError: unsupported compute capability gfx1031'
      - 'clang++: error: invalid target ID ''gfx1250''; format is a processor name and an optional list of features'
      - 'AssertionError: MXFP4 quantization is not supported on this device architecture'

  - kind: launch-limit
    class: arch-unsupported
    strength: specific
    match:
      - 'too many resources requested for launch|hipErrorLaunchOutOfResources'
      - 'out of resources?:? (threads|registers)'
      - 'hipErrorCooperativeLaunchTooLarge|too many blocks in cooperative launch'
      - 'stack frame size \(\d+\) exceeds limit|ran out of registers'
      - 'larger than launch bounds'
      - '(threads per block|work-?group size|block size) .*exceeds? (the )?(device |hardware )?(max|limit)|scratch (memory|size) .*exceed'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(701)\b'
      - '(registers|[sv]gprs) \(\d+\) exceeds? limit|does not support cooperative (launch|groups)'
    remedy: >-
      The launch exceeds a hardware limit. A wave has 64 lanes here, so the same num_warps means twice
      the threads: lower it, or the registers per thread.
    examples:
      - 'triton.runtime.errors.OutOfResources: out of resource: threads, Required: 2048, Hardware limit: 1024.'
      - 'error: addressable scalar registers (108) exceeds limit (106) in function ''k'''

  - kind: runtime-start
    class: device-visibility
    strength: certain
    match:
      - 'HSA_STATUS_ERROR_OUT_OF_RESOURCES'
    near: 'rocminfo|hsa_init'
    remedy: >-
      The runtime cannot even start, which it reports as a lack of resources. Check the permissions of
      /dev/kfd and the driver's state on this runner.
    waiver: none
    examples:
      - |
        hsa api call failure at: rocminfo.cc:1140
        Call returned HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate the necessary resources.

  - kind: device-memory
    class: out-of-memory
    strength: certain
    match:
      - '\b(hip|cuda|rocm|gpu|xpu)( error:| failure:?| error \d+:?)? .?out of memory'
      - 'OutOfMemoryError|hipErrorOutOfMemory|HIP_ERROR_OutOfMemory|hipErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY'
      - '(hip|cuda)Malloc\w*\b.*(out of memory|failed)'
      - '(HIP|CU)(BLAS|SOLVER|SPARSE|FFT)(_STATUS)?_ALLOC_FAILED|rocblas_status_memory_error|miopenStatusAllocFailed'
      - 'RESOURCE_EXHAUSTED: (out of memory|failed to allocate)|OOM when allocating tensor'
      - 'Failed to (CUDA|HIP) calloc'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(2|1002)\b'
      - '(hip|cuda)\w*\]?\W+(error|code)\W+2\W+(mes+age\W+)?out of memory'
    unless: 'java\.lang'
    remedy: >-
      A device allocation failed. Check that the GPU was empty when the test began, then lower the
      batch size or memory fraction, or move the test to a larger GPU.
    examples:
      - 'torch.OutOfMemoryError: HIP out of memory. Tried to allocate 16.00 GiB.'
      - 'HIP error: out of memory file: utils_device_ptr.hpp line: 60'
      - 'RuntimeError: Triton Error [HIP]:  Code: 2, Messsage: out of memory'
      - 'cudaError error: 2 (out of memory) file=csrc/core.cpp'

  - kind: memory-budget
    class: out-of-memory
    strength: specific
    match:
      - 'HSA_STATUS_ERROR_OUT_OF_RESOURCES'
      - 'Not enough (gpu |device )?memory|No available memory for the cache blocks|leave no GPU memory'
      - 'Free memory on device.*less than desired'
      - 'larger than the (available KV cache memory|maximum number of tokens that can be stored)'
      - '(prefill|decode) out of memory|(error|failed|failure|exception)\W+out of (device |gpu )?memory'
      - '(failed|unable) to allocate .*(device|gpu|vram|rocm\d|hip)|ran out of (device |gpu )?memory'
      - 'Memory not available to allocate buffer|insufficient (device|gpu) memory'
      - '(failed|unable) to allocate [\d.]+ ?[KMG]i?B? |(hipMem\w+|hipMalloc\w*)\(.*(error|returned|code)\W+2\b|RESOURCE_EXHAUSTED|ResourceExhaustedError|ErrorOutOfDeviceMemory'
      - '^\W*(\w+\W+){0,3}out of (gpu |device |video )?memory\b|bad_alloc.*(hip|device)|insufficient (free )?(vram|memory)|(vram|gpu memory) (is )?(exhausted|insufficient)'
      - 'KV cache (pool )?is full|memory pool size is too small|(try to|please) (increase|decrease|reduce|lower) \S*(mem-fraction|memory-ratio|memory.utilization)'
      - 'Allocation on device( \d+ would exceed|\W*$)|\(out of memory\)|Allocation of [\d.]+ ?[KMG]i?B failed|(could not|cannot) allocate \d+ bytes (of|on) (device|gpu)'
      - '\b(got|hit|encountered|due to) (an? )?(gpu |cuda |hip )?OOM\b|\b(gpu|cuda|hip|device|vram) OOM\b|: OOM[,.:!]|\bOOM (error|when|while|during|occurred)'
      - '(does not|doesn.t|cannot|won.t) fit (in|into|on) (the )?(gpu|vram|device)|requires more (gpu |device |video )?memory .*than is available|No executable batch size found'
    unless: 'DefaultCPUAllocator|oom.kill|Killed process \d|heap out of memory'
    remedy: >-
      The GPU has too little free memory for this configuration. Adjust the memory fraction or context
      length, or spread the model over more GPUs.
    examples:
      - 'RuntimeError: Not enough memory. Please try to increase --mem-fraction-static.'
      - 'Callback: Queue 0x7f00 Aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: Code: 0x1008 Available Free mem : 12 MB'
      - 'AssertionError: Memory pool size is too small'
      - 'RuntimeError: Allocation on device 0 would exceed allowed memory.'
      - '[ERROR] Got an OOM, unloading all loaded models.'
      - 'RuntimeError: alloc_token_slots: OOM, requested 8192 tokens'
      - 'ValueError: The model does not fit in GPU memory'

  - kind: memory-error-note
    class: out-of-memory
    strength: symptom
    match:
      - '^Search for .(hipErrorOutOfMemory|cudaErrorMemoryAllocation)'
    in_warnings: true
    remedy: 'PyTorch names a failed device allocation, and the log shows nothing else. Lower the batch size or memory fraction.'
    examples:
      - "Search for `hipErrorOutOfMemory' in the HIP documentation for more information."

  - kind: memory-fault
    class: gpu-fault
    strength: certain
    match:
      - 'Memory access fault by GPU|Memory Fault Error \[|Memory critical error by agent'
      - 'illegal memory access|hipErrorIllegalAddress|(HIP|CUDA)_ERROR_Illegal_?Address|misaligned address'
      - 'HSA_STATUS_ERROR_MEMORY_(APERTURE_VIOLATION|FAULT)'
      - 'amdgpu.*(page fault|VM_L2_PROTECTION_FAULT)|Page not present or supervisor privilege'
      - '(GPU|VM|GPUVM|MMU) (memory |page )?fault\b|VMFaultHandler|Write access to a read-only page|illegal address\b|an illegal memory'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(700)\b'
    remedy: >-
      A kernel touched memory that it does not own. Rerun with AMD_SERIALIZE_KERNEL=3 to find it, and
      check its indexing; `wavecheck check` names the access. Failures after it in the same process
      follow from it.
    examples:
      - 'Memory access fault by GPU node-2 (Agent handle: 0x55d0) on address 0x7f1200000000. Reason: Unknown.'
      - 'torch.AcceleratorError: HIP error: an illegal memory access was encountered'

  - kind: gpu-hang
    class: gpu-fault
    strength: certain
    match:
      - 'HW Exception by GPU|reason ?: ?GPU Hang|\bGPU hang (detected|occurred)'
      - 'amdgpu.*(GPU reset|ring \S+ timeout|failed to remove hardware queue|MES failed to respond|Queue preemption fail)'
      - 'hipErrorLaunchTimeOut|\bthe launch timed out'
      - '(hsa|hip)\w* .*device (was |is )?lost|ErrorDeviceLost|GPU is lost|amdgpu.*(device wedged|qcm fence wait loop timeout)'
      - 'amdgpu.*(Queue preemption time|Failed to (evict|restore) (process )?queue|unrecoverable state|context is lost)'
    remedy: >-
      The GPU stopped answering. If other tests hang on the same runner, take the runner out; if this
      test hangs everywhere, look for a barrier or spin loop that not all lanes reach.
    examples:
      - 'HW Exception by GPU node-4 (Agent handle: 0x5612) reason :GPU Hang'
      - 'amdgpu: Failed to evict process queues'

  - kind: kernel-trap
    class: gpu-fault
    strength: certain
    match:
      - 'HSA_STATUS_ERROR_(EXCEPTION|ILLEGAL_INSTRUCTION|INVALID_PACKET_FORMAT|FATAL)'
      - 'unspecified launch failure|hipErrorLaunchFailure|hipErrorAssert'
      - 'device-side assert(ion)? (triggered|.*failed)|an illegal instruction was encountered'
      - 'Queue error - HSA_STATUS|AQL dispatch failed|GPU core ?dump (created|failed)'
      - 'rocdevice\.cpp.*aborting with error|Assertion .index out of bounds|Assertion `srcIndex < srcSelectDimSize'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(710|719)\b'
    remedy: >-
      A kernel trapped: a device assertion, or an instruction that this GPU lacks. Rerun with
      AMD_SERIALIZE_KERNEL=3 and AMD_LOG_LEVEL=3 to name the kernel.
    examples:
      - 'Callback: Queue 0x7f aborting with error : HSA_STATUS_ERROR_EXCEPTION: An HSAIL operation resulted in a hardware exception. code: 0x1016'

  - kind: no-device-node
    class: device-visibility
    strength: certain
    match:
      - '(unable to|failed to|cannot|can.t|could not) (open|access) .?/dev/(kfd|dri)'
      - '/dev/(kfd|dri\S*)\W.*(no such file|permission denied|not permitted|not found|does not exist)'
      - 'ROCk module is NOT loaded|amdgpu not found in modules|AMDSMI_STATUS_DRIVER_NOT_LOADED'
      - 'is not (a )?member of .?(render|video)|unable to find group (render|video)'
    remedy: >-
      The job cannot open the GPU driver. Start the container with --device=/dev/kfd --device=/dev/dri
      and the render and video groups, and check that amdgpu is loaded.
    waiver: none
    examples:
      - 'Unable to open /dev/kfd read-write: Permission denied'

  - kind: hidden-gpu
    class: device-visibility
    strength: certain
    match: &no-gpu
      - 'No (HIP|CUDA|ROCm|AMD) (GPUs?|devices?) (are |is |were )?(available|found|detected)|No accelerator \(.*\) .*is available'
      - 'no (ROCm|CUDA|HIP)-capable device|hipErrorNoDevice|HIP_ERROR_NoDevice|(rocblas|hipblaslt|miopen|tensile)\b.*: No devices? found'
    near: '_VISIBLE_DEVICES\W{1,6}(""|''''|-1)|_VISIBLE_DEVICES=(\s|$)|is_gfx\w+|is_fp8_fnuz|gcnArchName|get_device_(properties|capability|name)'
    remedy: >-
      The process queries a GPU while none is visible to it, typically on import. Make the query lazy
      and guard it; until then skip the test on ROCm.
    guard: 'torch.cuda.is_available() and "gfx95" in torch.cuda.get_device_properties(0).gcnArchName'
    waiver: skip
    examples:
      - |
        worker 0: import sglang -> is_gfx1250_supported()
        RuntimeError: No CUDA GPUs are available

  - kind: no-gpu
    class: device-visibility
    strength: certain
    match: *no-gpu
    remedy: >-
      No GPU is visible. Check ROCR_, HIP_ and CUDA_VISIBLE_DEVICES and the container's devices;
      `wavecheck doctor` shows what the runtime sees.
    waiver: none
    examples:
      - 'RuntimeError: No HIP GPUs are available'
      - 'rocBLAS error: Could not initialize Tensile host: No devices found'

  - kind: wrong-gpu
    class: device-visibility
    strength: specific
    match:
      - 'invalid device (ordinal|id)|hipErrorInvalidDevice\b|device >= 0 && device < num_gpus'
      - 'Duplicate GPU detected'
      - '(HIP|ROCR|CUDA)_VISIBLE_DEVICES.*(conflict|inconsistent|more devices than|instead of|mismatch|empty string|must (be|match)|not be set)'
      - '(conflicting|inconsistent|please use|please don.t set).*_VISIBLE_DEVICES'
      - 'Found no NVIDIA driver|Failed to infer device type|0 active drivers'
      - 'No (visible |supported |usable |compatible )?(gpus?|gpu devices?|gpu agents?|devices?) (was |were |are |is )?(found|detected|available|visible)'
      - 'no GPUs found|No visible GPU devices|Torch is not able to use GPU|torch\.cuda\.is_available\(\) is False'
      - '(required|requested) GPUs exceeds|larger than the number of available GPUs|not enough GPUs'
      - 'hsa_init failed|Unable to initialize backend .rocm|Get GPU arch from rocminfo failed'
      - '(0|zero) (visible |available )?(gpus?|devices?) (are |is )?(found|detected|available|visible)|(found|detected|only have|but only) (0|no|zero) (amd |rocm |hip |visible )*(gpus?|devices?)'
      - '(needs?|requires?|expected) (at least )?\d+ (visible )?(gpus?|devices).*(found|only|got|but|have)|(cuda|rocm|hip|gpu) (device )?(is )?not available\W*$'
      - 'AMDSMI_STATUS_(NOT_INIT|INIT_ERROR|NO_PERM|FILE_ERROR|DRM_ERROR)|RSMI_STATUS_INIT_ERROR|hipErrorNotInitialized|(hipInit|(hip|cuda)GetDeviceCount|hsa_init)\b.*(fail|error)|Failed to (initialize|get) (the )?(amdsmi|rocm|hip|gpu arch\w*|device count)'
      - '(from|run) rocminfo failed|rocminfo.{0,4} returned non-zero|could not (detect|find|determine) (any |an? |the )?(amd |rocm )?gpu|Device string must not be empty|device index \S* ?(is )?out of range'
      - 'no platforms that are instances of gpu|Default CUDA_VISIBLE|Setting ROCR_VISIBLE_DEVICES|No platform detected'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(100|101)\b'
      - 'rocminfo.? (failed|returned|exited)|hsa api call failure|Failed to open KFD|(cannot|can.t|unable to|could not|failed to) (see|access|acquire|select|find) (any |an? |the )?(amd |hip |cuda |rocm )?(gpus?|accelerators?|gpu devices?)\b'
      - '(expected|should have|must have) .*\d+ gpus?\b.*(got|found|but)|gpu (count|id|index) .*(mismatch|out of range|invalid|exceeds)|Total available GPUs \d+|device_count\(\) (is|returned|==) 0'
      - 'No (supported |available )?accelerators?\b.*(available|found)|requires an available \w+ GPU|No gfx arch found|No GPU memory values|(device|gpu) \d+ is not visible|(rocm|amd)-smi (error|failed)'
      - 'Attempting to deserialize object on (a )?CUDA device|ProcessGroupNCCL is only supported with GPUs|CUDA (unknown|driver initialization) (error|failed)|(hip|cuda) error: initialization error'
      - 'local.rank \d+ is out of (bounds|range)|does not allocate any GPUs|You requested gpu.*only has|find any (torch )?accelerator|(failed|unable) to detect (the |any )?(amd )?gpu|clGetPlatformIDs\(-1001'
    remedy: >-
      The process sees other GPUs than it expects. HIP_VISIBLE_DEVICES indexes into what
      ROCR_VISIBLE_DEVICES leaves: set only one, and check the runner's GPU count.
    waiver: none
    examples:
      - 'RuntimeError: HIP error: invalid device ordinal'
      - 'RuntimeError: HIP_VISIBLE_DEVICES contains more devices than ROCR_VISIBLE_DEVICES'
      - 'RuntimeError: No gfx arch found in rocminfo output.'
      - 'RuntimeError: HIP error: initialization error'
      - 'AssertionError: DP adjusted local rank 4 is out of bounds.'
      - 'Error: Failed to detect GPU architecture'
