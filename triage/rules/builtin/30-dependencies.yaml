# Packages that are absent, and packages that no longer match their caller.
version: 1
rules:
  - kind: cuda-only-package
    class: missing-dependency
    strength: specific
    match:
      - 'No module named .(?P<package>flashinfer|deep_gemm|deep_ep|cutlass|cuda|quack|humming|tokenspeed_mla|pynvml|tensorrt\w*|flash_mla|nvidia|cupy|torch_memory_saver|vllm_flash_attn)[''"]'
      - 'name .(?P<package>flashinfer|deep_gemm|deep_ep|cutlass|pynvml|torch_memory_saver). is not defined'
    remedy: >-
      ROCm images do not ship {package}. Import it only where it is used, and skip the tests that need
      it: an import at module level stops the whole pytest process.
    guard: 'pytest.importorskip("{package}")'
    waiver: skip
    examples:
      - "ModuleNotFoundError: No module named 'flashinfer'"
      - "NameError: name 'torch_memory_saver' is not defined"

  - kind: cuda-only-library
    class: missing-dependency
    strength: specific
    match:
      - '(?P<package>lib(cuda|cudart|nvrtc|nvidia-ml|cublas(Lt)?|cudnn|nccl|nvToolsExt|c10_cuda|torch_cuda))\.so\S* (cannot open shared object|cannot (be )?found|not found)'
      - 'NVML Shared Library Not Found|NVMLError_LibraryNotFound|CUDA_HOME (environment variable )?is not set|Could not find nvcc'
      - 'No such file or directory: .(\S*/)?(?P<package>nvcc|nvidia-smi|ptxas)|(?P<package>nvcc|nvidia-smi): (command )?not found'
      - 'Torch not compiled with CUDA enabled'
      - '(could not|cannot|can.t|unable to|failed to) (find|locate|load) (the )?(cuda|nvcc|ptxas|cudnn|nvml|nvidia)\b|set CUDA_(HOME|PATH)|libdevice\S* not found|(cuda toolkit|cuda installation|ptxas|cuobjdump) (was |is )?not found'
      - '\b(cuda|nvidia|nvtx|cudnn) (\w+ )?(is |are )?not installed|cuda driver can.t be loaded|compiled without CUDA|nvcc not found'
    remedy: >-
      The code loads part of the NVIDIA stack. Install the package's ROCm build, or keep this path
      from running on ROCm.
    guard: '@pytest.mark.skipif(torch.version.hip is not None, reason="needs the NVIDIA stack")'
    waiver: skip
    examples:
      - 'ImportError: libcuda.so.1: cannot open shared object file: No such file or directory'
      - 'RuntimeError: NVTX functions not installed. Are you sure you have a CUDA build?'

  - kind: unbuilt-jit-module
    class: compile-error
    strength: symptom
    match:
      - 'No module named .(aiter\.jit\.)?module_\w+'
      - 'aiter/jit/\S+\.so: cannot open shared object'
    remedy: >-
      aiter did not build this module on first use. Look above for the compiler's message, and clear
      a stale aiter/jit/build folder.
    examples:
      - "ModuleNotFoundError: No module named 'aiter.jit.module_fmha_v3_fwd'"

  - kind: missing-extension
    class: missing-dependency
    strength: specific
    match:
      - 'No module named .(?P<package>\w+)\.(_C|_rocm_C|_moe_C|_core_C|common_ops|vllm_flash_attn\w*)[''"]'
    remedy: 'The compiled part of {package} is not installed. Build it for ROCm in this environment.'
    waiver: none
    examples:
      - "ModuleNotFoundError: No module named 'vllm._rocm_C'"

  - kind: missing-package
    class: missing-dependency
    strength: specific
    match:
      - 'No module named .?(?P<package>[\w-]+)([''"]|\s*$)'
      - 'No package metadata was found for (?P<package>[\w.-]+)'
      - 'No matching distribution found for (?P<package>[\w.-]+)|Unable to locate package (?P<package>\S+)'
      - 'Could not find a package configuration file provided by .(?P<package>[\w-]+)'
      - 'ImportError: (?P<package>[\w-]+) is required'
      - 'Error: .*(is not installed|please install|requires the \S+ (library|package)|packages that were not found)'
      - 'name .(?P<package>aiter|triton|tilelang|flash_attn|amdsmi|xformers|mori|sgl_kernel|vllm_ops). is not defined'
      - 'Package .?(?P<package>[\w.-]+).? (was )?not found|DistributionNotFound|(Import|Runtime)Error: (?P<package>[\w-]+) (is not (available|found|installed)|not (available|installed)|not found(\W*$|[;,.] ))|Cannot find module .(?P<package>[\w@/-]+)'
      - '^(Please install|You need to install|Install) (?P<package>[\w-]+)|requires (the )?.?(?P<package>[\w-]+).? (package )?to be installed'
      - '(cannot|could not|unable to) find a working (?P<package>[\w-]+) install'
      - 'Package .(?P<package>[\w.+-]+). has no installation candidate|Depends: (?P<package>[\w.+-]+) .*but it is not (installable|going to be installed)|By not providing .Find(?P<package>[\w-]+)\.cmake'
    unless: 'upgrade|>=|version|Error: (file|key|path|model|config) |Error: (cuda|gpu|rocm|hip) (is )?not available'
    remedy: 'Install {package} in the CI image, or skip the tests that need it.'
    guard: 'pytest.importorskip("{package}")'
    waiver: skip
    examples:
      - "ModuleNotFoundError: No module named 'tabulate'"
      - 'torch._inductor.exc.TritonMissing: Cannot find a working triton installation.'
      - 'E: Package ''hipblaslt-dev'' has no installation candidate'
      - 'RuntimeError: ffprobe not found; install ffmpeg'

  - kind: unfound-build-dependency
    class: missing-dependency
    strength: specific
    match:
      - 'CMake Error at \S+ \(find_(package|dependency|library|program)\)'
      - 'satisfies the requirement \S+ .*\(from versions: none\)|^ERROR: \w+ version file \S+ not found'
    remedy: 'The build cannot find a package that it needs. Install it, or add its folder to CMAKE_PREFIX_PATH or the package index.'
    waiver: none
    examples:
      - 'CMake Error at cmake/LoadHIP.cmake:110 (find_package):'
      - 'ERROR: Could not find a version that satisfies the requirement deep-ep (from versions: none)'
      - |
        CMake Error at CMakeLists.txt:556 (find_package):
        ERROR: Failed building wheel for sgl-kernel

  - kind: missing-library
    class: missing-dependency
    strength: specific
    match:
      - '(?P<package>[\w+-]+)\.so[\w.]*: cannot open shared object file'
      - 'error while loading shared libraries|Could not find module .\S+\.dll|DLL load failed.*module could not be found'
      - 'cannot find -l(?P<package>[\w+-]+)|unable to find library -l(?P<package>[\w+-]+)'
      - 'Error loading .\S+\.dll. or one of its dependencies'
      - '(could not|cannot|failed to|unable to) (dl)?(load|open|find|locate) (the )?(dynamic |shared )?(library )?.?(\S*/)?lib[\w+-]+(\.so|\.dll|\b)|Library not loaded: |lib[\w+-]+\.so\S* (=> |was |is )?not found'
      - 'KeyError: .lib[\w+-]+\.so|needs \S* ?lib[\w+-]+\.so'
    remedy: 'A shared library is absent. Install it in the image, or add its folder to LD_LIBRARY_PATH.'
    waiver: none
    examples:
      - 'OSError: libOpenCL.so.1: cannot open shared object file: No such file or directory'
      - 'KeyError: ''libamd_smi.so'''

  - kind: missing-tool
    class: missing-dependency
    strength: likely
    match:
      - '(?P<package>[\w.+-]+): command not found|sh: \d+: (?P<package>[\w./+-]+): not found'
      - 'No such file or directory: .(\S*/)?(?P<package>hipcc|hipconfig|rocminfo|rocm-smi|amd-smi|ninja|cmake|git|ffmpeg|ld\.lld|clang\S*|g\+\+|gcc)[''"]'
      - 'Ninja is required to load|Failed to find C compiler|ROCM_(HOME|PATH) (environment variable )?is not set'
      - 'CMake Error.*Could NOT find|Could NOT find \w+ \(missing: \w+_(LIBRAR|INCLUDE)'
      - '(could not|cannot|can.t|unable to|failed to) (find|locate) (the |an? )?(rocm|hip|hipcc|ld\.lld|lld|clang|ninja|cmake|compiler|\S+ (executable|binary|installation))\b[^/]*$|executable file not found|is not recognized as an internal or external'
      - '\b(hipcc|rocm|ld\.lld|ninja|cmake|compiler|executable|binary)( (path|installation|executable))? (was |is )?not (found|installed)|not found (in|on) (the )?\$?PATH'
      - 'No such file or directory: ./opt/rocm\b|^/usr/bin/env: .*No such file|(cannot|could not) find (ld\.lld|hipcc|clang\S*) (at|in) '
    remedy: 'A program that the job calls is absent. Install it in the image, or fix PATH.'
    waiver: none
    examples:
      - 'run.sh: line 4: rocminfo: command not found'
      - 'FileNotFoundError: [Errno 2] No such file or directory: ''/opt/rocm/.info/version'''

  - kind: moved-import
    class: api-drift
    strength: specific
    match:
      - 'No module named .(?P<package>aiter|triton\w*|torch\w*|transformers|flash_attn|tilelang|diffusers|numpy|mori|sgl_kernel|xformers|huggingface_hub)\.'
      - 'cannot import name .\w+. from .(?P<package>aiter|triton\w*|torch\w*|transformers|flash_attn|tilelang|diffusers|numpy|mori|sgl_kernel|xformers|huggingface_hub|amdsmi)\b'
      - 'module .(?P<package>aiter|triton\w*|torch\w*|transformers|flash_attn\w*|tilelang|numpy|mori|sgl_kernel|amdsmi|jax\w*)[\w.]*. has no attribute'
    unless: 'partially initialized|circular import|named .aiter\.jit\.module_'
    remedy: &moved-remedy >-
      The installed {package} no longer has this name. Follow the move, stop importing its private
      parts, or restore the pin; `wavecheck lint --against` checks imports before a bump.
    waiver: none
    examples:
      - "ModuleNotFoundError: No module named 'aiter.ops.triton._gluon_kernels.gfx950.attention.pa_decode_sparse'"
      - "AttributeError: module 'triton.language' has no attribute 'constexpr_function'"

  - kind: foreign-import
    class: api-drift
    strength: specific
    match:
      - 'No module named .(?P<package>\w+)\.\w'
      - 'cannot import name .\w+. from .(?P<package>\w+)'
      - 'module .(?P<package>\w+)[\w.]*. has no attribute'
    unless: 'partially initialized|circular import|named .aiter\.jit\.module_'
    judge: foreign
    remedy: *moved-remedy
    waiver: none
    examples:
      - |
        Traceback (most recent call last):
          File "/app/trainer/rollout.py", line 3, in <module>
        ImportError: cannot import name 'Counter' from 'vllm.utils'

  - kind: binary-mismatch
    class: api-drift
    strength: specific
    match:
      - '\.so[\w.]*: undefined symbol|symbol lookup error|(Import|OS|Attribute)Error.*undefined symbol'
      - 'version .[\w.]+. not found \(required by|version .(GLIBC|CXXABI)\S* not found'
      - 'binary incompatibility|compiled using NumPy 1\.x|compiled against (API|ABI) version'
      - 'operator (?P<package>\w+)::\w+ does not exist|procedure entry point \S+ could not be located|specified procedure could not be found'
      - 'ABI (version )?mismatch|invalid ELF header|Symbol not found: |was (compiled|built) (with|against|for) (a )?different'
    remedy: >-
      A compiled package was built against another version of a library that it loads. Rebuild it in
      this image, or install matching versions.
    waiver: none
    examples:
      - 'ImportError: /opt/venv/lib/python3.12/site-packages/sgl_kernel/common_ops.so: undefined symbol: _ZN3c103hip9SetDeviceEi'

  - kind: changed-signature
    class: api-drift
    strength: specific
    match:
      - 'got an unexpected keyword argument|got multiple values for (keyword )?argument'
      - 'missing \d+ required (positional|keyword-only) argument|takes (from \d+ to )?\d+ positional arguments? but'
      - 'incompatible function arguments|expected at most \d+ argument\(s\) but received|is missing value for argument|Expected a value of type .* for argument'
      - 'Keyword argument \w+ was specified but unrecognised|Unknown keyword argument'
      - '.(CompiledKernel|JITFunction|KernelMetadata|HIPOptions|HIPDriver|DynamicCache|ActivationType|QuantType). (object )?has no attribute'
      - 'takes (no|exactly \d+) (keyword )?arguments|Overloaded torch operator invoked from Python failed'
      - '.(\w+_knobs|\w*(Tokenizer|TokenizerFast)|TensorDescriptor|Autotuner|GPUTarget). (object )?has no attribute'
      - 'Unexpected keyword argument|Config. object has no attribute .(rope_\w+|pad_token_id|tie_word_embeddings)|type object .(QuantType|ActivationType). has no attribute'
    near: '(?P<package>aiter|triton|transformers|flash_attn|tilelang|diffusers|huggingface|xformers|mori|amdsmi|sgl_kernel|flydsl|torch\.ops)|fmha|flash_?att|varlen_fwd|hipb|ck_moe|gemm_a\d|HIPOptions|CompiledKernel|fused_\w*(quant|rope|rms)\w*\(\)|mla_\w+_fwd|rmsnorm2d|mha_\w+\(\)|moe_sorting|_knobs|cache_position|num_items_in_batch|QuantType'
    remedy: >-
      The call no longer fits the installed {package}. Update the caller together with the pin, or
      restore the pin.
    waiver: none
    examples:
      - |
        Traceback (most recent call last):
          File "/app/vllm/_aiter_ops.py", line 478, in rope_inplace
        TypeError: rope_cached_fwd() got an unexpected keyword argument 'is_nope_first'
      - |
        File "/venv/site-packages/transformers/configuration_utils.py", line 261, in __getattribute__
        AttributeError: 'LlamaConfig' object has no attribute 'rope_theta'
      - "RuntimeError: aiter::reduce() Expected a value of type 'int' for argument 'splits' but instead found type 'Tensor'."

  - kind: changed-return
    class: api-drift
    strength: specific
    match:
      - '(too many|not enough) values to unpack'
    near: '= (?P<package>aiter|flash_attn|triton)\w*\.[\w.]+\('
    remedy: 'The installed {package} returns other values than this call unpacks. Update the caller together with the pin.'
    waiver: none
    examples:
      - |
        Traceback (most recent call last):
          File "/app/attention.py", line 3, in forward
            out, lse = aiter.mha_varlen_fwd(q, k, v)
        ValueError: too many values to unpack (expected 2)

  - kind: version-mismatch
    class: api-drift
    strength: likely
    match:
      - '(Error|Exception): .*(?P<package>aiter|triton|torch|transformers|flash.attn|sgl.kernel|numpy|rocm|hip)\S* ?(>=|<=|==|version).*(required|but|found|mismatch|upgrade|too old|less than)'
      - '(Error|Exception): .*(version mismatch|incompatible version|please upgrade|is already used by a Transformers config)'
      - 'but Transformers does not recognize this architecture|ResolutionImpossible|driver version is insufficient'
      - '(Error|Exception): .*(is installed with version|requires \S+ ?(version )?(>=|==|<)\s*\d|was removed in (version )?\S*\d|has been removed (in|since|as of)|deprecated and has been removed|API changed|is (too old|outdated))'
      - '(Error|Exception): .*(unsupported \S+ version|version is (wrong|not supported)|(check|upgrade|update) (the |your )?\S+ version|the installed \S+ (does not|has no|lacks)|version must be (>=|at least))'
      - '\d is required for .*but found|were compiled with different|was removed in the \w+ \d|have conflicting dependencies|No solution found when resolving'
      - 'infer_schema\(func\): .*unsupported type|Cannot set attribute .src. directly|DeviceProperties. object has no attribute'
    remedy: 'An installed package has a version that its caller refuses. Move both pins together.'
    waiver: none
    examples:
      - 'ImportError: triton>=3.4.0 is required, but found 3.2.0'
      - 'ImportError: Unsupported `flydsl` version: expected >=`0.1.4`, got `0.1.2`.'
      - 'ImportError: tokenizers>=0.21,<0.22 is required for a normal functioning of this module, but found tokenizers==0.22.0.'
      - 'error: No solution found when resolving dependencies'
      - 'ValueError: infer_schema(func): Parameter block_size has unsupported type list[int].'

  - kind: missing-program
    class: missing-dependency
    match:
      - 'FileNotFoundError: \[(Errno|WinError) 2\]'
    near: '_execute_child|raise child_exception_type|subprocess\.(run|check_output|check_call|call|Popen)\('
    remedy: 'A program that the code starts is absent. Install it in the image, or fix PATH.'
    waiver: none
    examples:
      - |
        File "setup.py", line 9, in <module>
          subprocess.check_output(["offload-arch"])
        FileNotFoundError: [Errno 2] No such file or directory: 'offload-arch'
