# Inputs that no kernel takes: by their shape, or for want of a back end.
version: 1
rules:
  - kind: no-kernel
    class: backend-dispatch
    strength: specific
    match:
      - 'cannot get heuristic kernel|does not support this GEMM problem|This GEMM is not supported|invalid argument for (fmha|batch_prefill|mha)'
      - '(HIP|CU)(BLAS|SPARSE|SOLVER|DNN)_STATUS_NOT_SUPPORTED|rocblas_status_not_implemented|miopenStatus(NotImplemented|UnsupportedOp)'
      - 'No (suitable |valid |available |applicable |matching |viable |supported |compatible )+([\w-]+ ){0,3}(kernel|algorithm|solver|solution|backend|engine|config(uration)?|implementation|instance)s?\b'
      - 'no (kernel|solution|solver|backend|operator|invoker)s? (was |is )?(found|available|registered)|Heuristic Fetch Failed'
      - '(could not|cannot|can.t|unable to|failed to) find (an? |any )?(valid |suitable |matching )?([\w-]+ ){0,2}(kernel|solution|solver|algorithm|engine|backend)\b'
      - 'Could not run .\S+ with arguments from the|not supported this kernel now|Unsupported kernel config'
      - 'Selected backend \S+ is not valid|No \w+ MoE backend supports'
      - '(unsupported|no (matching|such)|invalid) ([\w/-]+ ){0,2}(kernel|config(uration)?|dispatch|instance|tile)\b.*(moe|gemm|fmha|attention|dispatch|kernel)|(kernel|solver|solution|instance) (was |is )?not found|dispatch (is )?(unavailable|failed)'
      - 'No (gemm|convolution|attention|moe|matmul) \w+ (was |is )?(found|available)|NoValidChoicesError|No choices to select|rocBLAS call failed with status 2\b|getAllSolutions.*(empty|fail)|hipErrorNotSupported|HIP error: operation not supported|No registered .\w+. OpKernel|No FFI handler registered'
      - 'convolution cannot be executed|No invoker was registered|implementation (is )?not supported|No implemented \w+ for|\bkernels? (is|are) (unavailable|not available)|unrecogni[sz]ed kernel|cannot serve this'
      - 'No ([\w-]+ ){1,3}(backend|kernel)s? (is|are) available|is not compiled for this (platform|device)|requires compiling PyTorch with|doesn.t have \w+ built in'
    unless: 'when resolving dependencies|config(uration)? (file|found in /)'
    remedy: >-
      No kernel covers this operation and configuration on ROCm. Select another back end (Triton is the
      usual fallback), or add a tuned instance for this shape.
    examples:
      - 'RuntimeError: wrong! device_gemm with the specified compilation parameters does not support this GEMM problem'
      - 'MIOpen Error: convolutionocl.cpp:275: No suitable algorithm was found to execute the required convolution'
      - 'MIOpen Error: Backward Data Convolution cannot be executed due to incorrect params'
      - 'ValueError: No dot product attention backend is available for the provided inputs.'
      - 'RuntimeError: gemm_a8w8_bpreshuffle failed for shape M=16384, N=32, dtype=torch.bfloat16, config=None: This GEMM is not supported!'

  - kind: backend-assertion
    class: backend-dispatch
    strength: specific
    match:
      - 'assert .*Backend\w*\.\w+.* (==|is) .*Backend\w*\.\w+|Backend\w*\.\w+\S*( \S+)? (!=|is not) .*Backend\w*\.'
      - 'assert .?(\w*sdpa|aiter|triton|rocm_\w+).? == .?(fa\d?|flash\w*)\b'
    remedy: >-
      The test asserts the back end that CUDA picks, and ROCm resolves to another. Assert the platform's
      own choice, or skip this case on ROCm.
    guard: '@pytest.mark.skipif(current_platform.is_hip(), reason="ROCm resolves to another back end")'
    waiver: skip
    examples:
      - 'E   assert <AttentionBackendEnum.TORCH_SDPA: 3> == <AttentionBackendEnum.FA: 1>'

  - kind: platform-gate
    class: backend-dispatch
    strength: specific
    match:
      - '(not (yet |currently )?(supported|available|implemented|enabled|compiled)|unsupported) (yet )?(on|in|for|with|by) (the )?(rocm|hip|amd)'
      - '\b(rocm|hip|amd)( \w+)? (does not|doesn.t) (yet |currently )?support|\b(rocm|hip) is not (yet |currently )?supported'
      - 'only (supported|available|implemented|supports?|works?) (on |for |with |in )?(cuda|nvidia|hopper|blackwell|ampere|sm_?\d)'
      - 'requires? (an? )?(cuda|nvidia|hopper|blackwell|sm_?\d\d|compute capability)'
      - '_OpNamespace. .\w+. object has no attribute|was not (compiled|built) with (flash|memory.efficient|magma|ck)'
      - 'USE_(FLASH|MEM_EFF)_ATTENTION was not enabled'
      - '(cuda|nvidia)[ -]only\b|requires? (DeepGEMM|FlashInfer|CUTLASS|TRT-?LLM|TensorRT|Marlin)|compute capability .*(required|not supported|or (higher|above|newer))|only available (on|for|in) (cuda|nvidia)|Minimum capability: \d+'
      - '(supported|implemented|available|enabled) only (on|for|with) (cuda|nvidia|hopper|blackwell|sm_?\d)|\bsm_?\d+-only|non-(cuda|nvidia) (platform|device|gpu)|(unavailable|not available|not supported) (on|for) (the |this )?(current )?platform'
    remedy: >-
      This feature has no ROCm implementation. Choose a back end that has, or skip the test on ROCm.
    guard: '@pytest.mark.skipif(torch.version.hip is not None, reason="not implemented on ROCm")'
    waiver: skip
    examples:
      - 'ValueError: gguf quantization is currently not supported in ROCm.'
      - "AttributeError: '_OpNamespace' '_C' object has no attribute 'gptq_marlin_repack'"
      - 'ValueError: nvfp4_online is supported only on NVIDIA Blackwell GPUs.'

  - kind: absent-tensor
    class: shape-edge
    strength: specific
    match:
      - 'NoneType. object has no attribute .(shape|size|dim|ndim|stride|dtype|device|contiguous|is_contiguous|view|reshape|data_ptr|numel|to|unsqueeze|squeeze|transpose|float|is_cuda)[''"]'
      - 'can.t assign a NoneType to a torch|must be Tensor, not NoneType|expected Tensor .*but got NoneType'
      - 'type .Tensor. for argument .* found type .NoneType|unsupported operand.*(Tensor. and .NoneType|NoneType. and .Tensor)'
      - 'tensor of 0 elements|zero-size (array|dimension|tensor)|input\.numel\(\) == 0|non-empty (list of )?tensor|dimension \d+ with size 0'
      - 'arange.s end argument must be greater than the start'
      - 'grid dim\w* must be positive|empty (tensor|batch|input)s? (is |are )?not|(tensor|input|batch|dim\w*|indices)s?\W? must (be non-?empty|not be empty)|expected a non-empty (list of )?(tensor|\d)|NoneType. object has no attribute .(clone|detach|cpu|flatten|permute|type|copy_|element_size|new_\w+|index_\w+)[\x27"]'
      - 'Cannot access (data pointer|storage) of|argument .\w+. \(position \d+\) must be Tensor|batch size must be (positive|greater than)'
    remedy: 'A tensor is None or empty here. Return early for that case before the kernel, and add it as a test.'
    examples:
      - "AttributeError: 'NoneType' object has no attribute 'shape'"

  - kind: shape-check
    class: shape-edge
    strength: specific
    match:
      - 'shape .\[.*\]. is invalid for input of size|size of tensor \w+ \(\d+\) must match|expanded size of the tensor'
      - 'shapes cannot be multiplied|Sizes of tensors must match|could not be broadcast|cannot be broadcast|doesn.t match the broadcast shape'
      - '\b(shape|size|dimension|stride)s? mismatch|mismatch(ed)? (in )?(shape|dimension)|incompatible (shapes|dimensions)'
      - 'must be (a )?(power of (2|two)|divisible by|multiple of)|(is )?not (divisible by|a multiple of|a power of (2|two))|should be divisible'
      - 'Dimension out of range|too many indices for tensor|is out of bounds for dimension|exceeds dimension size|view size is not compatible'
      - 'must have shape|must be \d+-?d\b|Expected \d+-?D\b|values for attribute .shape. do not match|exceeds triton maximum tensor numel'
      - 'invalid configuration argument|hipErrorInvalidConfiguration'
      - 'cannot be divided by|to be (divisible by|a multiple of)|(be|is) (a )?power of (2|two)|requires? \w+ (divisible by|% ?\d+ ?== ?0)|(must|should) have (the )?same (shape|size|number of|leading|last|batch)'
      - 'must be an? \d-?D tensor|must have (at least |at most )?\d+ dim|(start|index) out of range \(expected|out of bounds for axis|cannot reshape|number of dims don.t match|shapes? .*(not aligned|do(es)? not match|don.t match)'
      - 'Attempted to load weight .* into parameter|Expected (size|tensor) for .* dimension|Given groups=\d+, weight of size|Cannot make_shape_compatible|Input shapes should have|(output|input) size is too small'
      - '(hipError_t\(|hip ?(runtime )?error( code)?\W{1,3})(9)\b'
      - 'the number of sizes\b|number of dimensions in the|expected at least \d+ dim|expected \S*\s?\d+ dimensions|stack expects each tensor to be equal size|split_with_sizes expects|exceeds tensor dim|selected index k out of range|Kernel size can.t be greater|not aligned with the \w* ?weight shape'
      - 'tensor with negative dimension|Split sizes? (doesn.t|do not) match|out of bounds for storage of size|Tensor with \d+ elements cannot be converted|too many indices for array|EinopsError'
      - 'must divide (the )?number of|tensor size must (be equal|match)|batch_size \(\d+\) to match|\d+ multimodal tokens to \d+ placeholders|should be \(\d+, \d+\)'
    remedy: >-
      The kernel or its wrapper does not take this shape. Pad it or fall back for such sizes, and add the
      shape as a test.
    examples:
      - "ValueError: arange's range must be a power of 2"
      - "RuntimeError: shape '[4, 16, 128]' is invalid for input of size 4096"
      - 'RuntimeError: stack expects each tensor to be equal size, but got [3] at entry 0 and [4] at entry 1'
      - 'RuntimeError: Trying to create tensor with negative dimension -1: [-1, 128]'
      - 'RuntimeError: Number of heads in key/value must divide number of heads in query'

  - kind: odd-shape
    class: shape-edge
    strength: likely
    match:
      - '(unexpected|invalid|unsupported|wrong|bad|incorrect|expected) ([\w-]+ ){0,3}(shape|ndim|strides?|head.(size|dim\w*)|num_heads)\b'
      - 'assert.*(\.shape\b|\.size\(|\.ndim|\.dim\(\)|torch\.Size|is_contiguous)|must be contiguous'
      - 'head.(size|dim\w*) .*(not supported|at most|must be)'
      - '(last|leading|first|inner|batch|hidden|head)[ _](dim(ension)?|size)s? .*(must|should|only supports?|mismatch)|\bdim \d must|shape (must|should)|shape .* != |stride\(?-?\d?\)? must|(is not|have|only support \S*)\W?(is_)?contiguous'
      - '\b(num_)?heads?\w* (must|should) (be|match|equal)|assert .* % .* == 0'
    remedy: 'A check on the shape of a tensor failed. Handle this shape, or send it to a kernel that does.'
    examples:
      - 'ValueError: unexpected KV buffer ndim=4, shape=torch.Size([257, 64, 1, 576])'

  - kind: unsupported-option
    class: backend-dispatch
    strength: likely
    match:
      - 'not (yet |currently )?(support|implemented)|unsupported|n.t support|only supports?|(invalid|unknown) (\w+ )?backend'
    with: 'backend|kernel|attention|attn|aiter|triton|\bmla\b|moe\b|gemm|quant|fmha|\bck\b|rocm|\bhip|cuda.?graph|all.?reduce|fp8|fp4|(\b|num_|n)heads?\b'
    unless: 'unsupported operand|object does not support|not supported between'
    remedy: 'The chosen back end refuses this option. Choose another back end, or turn the option off on ROCm.'
    examples:
      - 'NotImplementedError: softcap is not supported by the Triton attention back end.'
