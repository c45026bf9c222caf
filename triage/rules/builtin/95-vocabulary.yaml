# Every project words its own checks. For a failure that no rule knows, the class is guessed from what the
# message is about and what it says of that. A class needs 10 points and a lead of 1, also over `unknown`.
version: 1
words:
  # What a message says.
  failure: >-
    error, errors, exception, fail*, fatal, abort*, panic*, crash*, unable, can not, could not, assert*,
    unsuccessful, broken, critical, not able, went wrong
  mishap: fail*, fatal, abort*, panic*, crash*, unable, can not, could not, unsuccessful, broken, went wrong
  # Python's own checks of arguments, whose message is about the argument.
  objection: assertion error, value error, type error, not implemented error
  refusal: >-
    not support*, unsupport*, no support, not yet support*, not currently support*, not be support*,
    no longer support*, not implement*, unimplement*, not yet implement*, not been implement*, no implementation,
    only support*, only be support*, supports only, supported only, only implement*, only available, available only,
    only work*, only run*, only valid, only compatible, only be used, only allowed, only enabled, can only,
    not compatible, incompatib*, not allow*, not handle*, unhandled, not accept*, not be used, not use, not work,
    not applicable, inapplicable, not valid, not eligible, not usable, unusable, refus*, reject*, not enabled,
    not be enabled, not compiled, not built, disabled in, not run, not supply, lacks, not have, not capable, nyi
  demand: >-
    must, should, expect*, require*, need*, has to, have to, only, at least, at most, but got, but found, but is,
    but has, but received, instead of, assert*, check failed
  disagreement: >-
    mismatch*, not match*, to match, differ*, inconsisten*, conflict*, disagree*, not equal, unequal, not the same, !=
  wrongness: invalid, illegal, unexpected, wrong, bad, incorrect*, unknown, unrecogni*, malformed, undefined
  absence: >-
    not found, not find, unable to find, failed to find, not be found, not locate, unable to locate,
    failed to locate, missing, not exist*, no such, absent, not present, unavailable, not available, not detect*,
    unable to detect, failed to detect, not be detected, not be located, could be found, nonexistent, none found, none of, not provided
  excess: >-
    exceed*, too large, too big, too many, too much, too long, too high, larger than, greater than, bigger than,
    more than, over the limit, beyond, overflow*, out of range, out of bound*
  shortage: >-
    insufficient, not enough, not have enough, out of, exhaust*, too small, too few, too little, less than,
    fewer than, smaller than, no more, no free, no available, is full, not fit, low on, ran out, no space, no room
  decline: >-
    regress*, degrad*, drop, drops, dropped, too low, too high, below, above, under, exceed*, worse, lower than, higher than,
    less than, greater than, slower, not meet, not reach, not met, missed, decreas*, outside, <, >, <=, >=

  # What it is about.
  dtype: >-
    dtype*, data type*, scalar type*, element type*, elem type, tensor type*, input type*, output type*, weight type*,
    compute type, quant type, accumulator type, precision type, type combination*, torch float*, float tensor,
    half tensor, long tensor, double tensor, byte tensor
  element: >-
    fp4*, fp6*, fp8*, fp16, fp32, fp64, bf8, bf16, f8*, f16, f32, f64, tf32, float4*, float8*, float16, float32,
    float64, bfloat*, half precision, double precision, c10 half, at half, k half, half, int4, int8, int16, int32,
    int64, uint4*, uint8, uint16, uint32, uint64, i8, complex32, complex64, complex128, e4m3*, e5m2*, e2m1*, e8m0*,
    fnuz, mxfp*, nvfp*, ue8m0
  layout: >-
    layout*, memory format, weight format, packed, packing, preshuffl*, shuffled, swizzl*, row major, col major,
    column major, channels last, nhwc, nchw, scale format, quant format
  dimension: >-
    shape*, dim, dims, dim0, dim1, dim2, ndim*, dimension*, stride*, contiguous, contiguity, numel, broadcastable, to broadcast, not broadcast,
    reshape*, axis, axes, # d tensor*, # d input, be # d, head size*, head dim*, hdim, num heads, nheads, nhead,
    kv heads, q heads, query heads, attention heads, number of heads, head num*, hidden size, intermediate size,
    seqlen*, seq len*, tensor size*, input size, output size, size of tensor, number of elements, torch size,
    size mismatch, gqa ratio, tensor rank
  extent: >-
    size, sizes, length, lengths, len, rows, row count, columns, cols, elements, width, height, channels, batch,
    heads, tokens, experts, top k, m, n, k, rank, groups, count
  divisibility: >-
    divisib*, divided by, divide, divides, multiple of, multiples of, power of, aligned, alignment, misaligned, evenly, % #
  tensor: >-
    tensor*, matrix, matrices, mat1, mat2, weight, weights, bias, scale, scales, logits, query, q, kv, qkv, mask,
    hidden states, activation*, embedding*, operand*, array, arrays, indices, indptr, block table*, kv cache, input ids
  backend: >-
    backend*, kernel, kernels, solver*, solution*, algorithm*, algo, algos, heuristic*, dispatch*, implementation,
    impl, operator, op, ops, codegen, execution provider
  operation: >-
    attention, attn, flash*, fmha, mha, mla, sdpa, fa2, fa3, fa4, moe, gemm*, matmul, conv, conv1d, conv2d, conv3d,
    convolution*, quant*, awq, gptq, marlin, gguf, bitsandbytes, w8a8, w4a16, w4a8, a8w8, a4w4, cuda graph*, hip graph*,
    graph capture, stream is capturing, sliding window, sinks, alibi, softcap*, rope, rms norm, layer norm, fused,
    paged, sparse, all reduce, speculative, chunked prefill, prefix caching, sleep mode, fft, lora, activation,
    causal, dropout, split k, page size, block size, window size, top k, softmax, pooling, rnn, lstm, batch norm, gqa,
    prefill, decode, varlen, backward, expert parallel*, kv cache, capture, custom op*, torch compile, autotun*
  library: >-
    aiter, ck, composable kernel, ck tile, triton, aotriton, hipblas*, rocblas*, miopen*, tensile, rocsolver*,
    hipsolver*, rocsparse*, hipsparse*, rocfft*, hipfft*, migraphx, cublas*, cudnn*, cutlass, flashinfer, deep gemm,
    deep ep, xformers, tilelang, flydsl, mori, magma, trtllm, tensorrt, transformer engine, sgl kernel, flash attn
  platform: >-
    rocm, hip, amd, amdgpu, cuda, nvidia, hopper, blackwell, ampere, sm7*, sm8*, sm9*, sm10*, sm12*, sm #,
    this platform, current platform, your platform
  target: >-
    gfx*, mi50, mi60, mi100, mi2*, mi3*, rdna*, cdna*, navi*, radeon, vega*, polaris, gcn*, isa, gpu arch*, device arch*,
    target arch*, hip arch*, rocm arch*, offload arch*, this arch*, current arch*, gpu target*, amdgpu target*, target id,
    this gpu, your gpu, current gpu, this device, current device, this hardware, current hardware, gpu type, gpu model,
    asic, chip, cuda capability, amd gpu arch*, this target, amdgpu version, subtarget, compute capability, device capability, code object*, hsaco, xnack, mfma, wmma, matrix cores
  resource: >-
    lds, shared memory, shared mem, smem, local memory, vgpr*, sgpr*, agpr*, registers, scratch, wave size,
    wavefront*, warp size, wave32, wave64, threads per block, workgroup size, pcie atomic*
  gpu: gpu, gpus, accelerator*, hip device*, cuda device*, rocm device*, amd device*, hsa agent*, kfd, render node, graphics card*
  driver: >-
    driver*, amdgpu, amdsmi, amd smi, rocm smi, rsmi, rocminfo, hsa, rocr, libdrm, nvml, hip runtime, rocm runtime,
    opencl, device count, visible devices, device id*, device index, device ordinal, device properties, dev dri
  memory: memory, mem, vram, hbm, gtt, kv cache, cache blocks, workspace, memory pool, token pool
  allocation: alloc*, malloc*, calloc, hip malloc*, cuda malloc*, reserve
  collective: >-
    nccl*, rccl*, pynccl*, closed by peer, gloo, mpi, ucx, ucc, rocshmem, nvshmem, mscclpp, msccl, collective*, communicator*, all reduce,
    all gather, reduce scatter, all to all, all2all, a2a, quick reduce, rdma, infiniband, ibv, ibverbs, roce, xgmi,
    for transport, ibgda, mlx5*, nixl, mooncake, kv transfer, ipc handle, ipc mem*, peer access, p2p
  package: >-
    package*, module, modules, library, libraries, lib, dependenc*, extension*, plugin*, toolkit, sdk, wheel*,
    executable, binary, program, shared object, so, dll, installation, distribution, headers, bindings, toolchain
  tool: >-
    hipcc, nvcc, hipconfig, hipify*, clang, gcc, cmake, ninja, lld, llvm, ptxas, compiler, ffmpeg, rocm path, rocm home,
    hip path, hipinfo, rocm installation, hip not found, cuda home, torchvision, torchaudio, apex, deepspeed, transformers, torch, pytorch, numpy, ray, vllm, jax*
  build: >-
    compil*, recompil*, build*, jit, linker, linking, link, hipcc, nvcc, hiprtc*, nvrtc, comgr, clang*, llvm, mlir, lld,
    ninja, gmake, cmake, assembler, codegen, code generation, lowering, legaliz*, inductor, pass manager, pass pipeline,
    hipify*, ttgir, ttir, llir
  output: >-
    output*, result*, value*, logits, logprob*, tensor*, gradient*, grad, grads, loss, answer*, response*, text, tokens,
    prediction*, elements, embedding*, checksum
  reference: reference, ref, golden, baseline, ground truth, cpu, eager, hf, native, expected output*, expected result*
  score: >-
    accuracy, acc, score*, gsm8k, mmlu, mmmu, gpqa, exact match, similarity, cosine, cos sim, ssim, psnr, rouge*, wer,
    perplexity, ppl, accept length, acceptance, correlation, pcc, snr, sqnr
  speed: >-
    throughput, latenc*, ttft, tpot, itl, qps, tps, tok s, tokens s, per second, per sec, mb s, mb sec, req s, fps, tflop*,
    gflop*, bandwidth, gb s, speed*, perf, performance, elapsed, runtime of, step time, execution time, wall time, e2e
  network: >-
    url, http*, download*, upload*, dns, ssl*, tls, certificate*, proxy, network, internet, hugging face, hf hub, hub,
    github, pypi, wget, curl, host address, registry, mirror*, s3, bucket, artifact*, git, clone, remote host, apt, repository, repodata, cdn
  machine: >-
    runner, runners, docker*, container*, podman, pod, pods, kubernetes, k8s, kubelet, slurm*, srun, sbatch, jenkins,
    buildkite, disk, file system, nfs, mount*, quota, storage, credentials, daemon, ssh, dpkg, sccache, ccache
  change: pr, prs, pull request*, commit message*, contributor*, maintainer*, workflow*, ci, merge is, base branch, changelog, auto trigger, commit author
  call: >-
    unexpected keyword, required positional argument*, positional arguments but, required keyword only argument*,
    multiple values for, missing required argument, missing a required argument, takes no arguments
  state: >-
    process group*, parallel*, group, distributed, context, singleton, global*, registry, manager, state,
    event loop, session, fixture*, server args, environment, backend, runner, pool, engine, communicator, workspace

guesses:
  - class: unknown
    cues:
      # The interpreter's own complaints quote names, which say nothing about the cause.
      - weight: 30
        all: >-
          has no attribute, key error, is not defined, unbound local error, not subscriptable, not callable, not iterable,
          unhashable, unexpected keyword, positional argument*, unsupported operand, not supported between,
          object does not support, list index, tuple index, string ind*, values to unpack, syntax error, indentation error,
          zero division error, recursion error, unicode*, codec, invalid literal, serializable, pickle, circular import,
          can only concatenate, unrecognized arguments, arguments are required, invalid choice, json decode error,
          can not import name, no module named, truth value, not raised, did not raise, dataclass, abstract class, mock
      - weight: 15
        all: >-
          chat template, tokenizer*, json, yaml, toml, regex, grammar, tool call*, messages, role,
          config json, config file, state dict, model architecture*, context length, max tokens, max model len, api key, parser,
          non empty string, a string, a list, a dict*, mutually exclusive, same device, requires grad, require grad
      # A line with no word of failure may be a remark.
      - {weight: 25, all: 'passed, pass, succeeded, successfully, disabled, defaulting, reducing, not applied', unless: '$failure, $demand, $refusal, fail fast'}
      - {weight: 12, all: 'file not found error, no such file, is a directory, not a directory, checkpoint*, dataset*'}
    examples:
      - "AttributeError: 'Config' object has no attribute 'kv_cache_dtype'"
      - 'ValueError: the chat template must have the same length as before'

  - class: missing-dependency
    remedy: Install what it names in the CI image, or skip the tests that need it.
    cues:
      - {weight: 14, all: ['$tool, $library, rocm', 'no such file, not exec*'], unless: 'json, yaml, csv, txt, ids'}
      - {weight: 18, all: 'not installed, not be installed, please install, pip install, pip3 install, apt install, apt get install, conda install, to be installed, must be installed, is it installed, forget to install, need to install, try installing, install it, make sure to install', unless: 'upgrade, newer, >=, reinstall*'}
      - {weight: 16, all: ['import error, module not found error, import, imported, importing, dlopen', '$absence, not support*, require*, need*, failed to, unable to, could not, can not']}
      - {weight: 14, all: [$package, '$absence, not load*, not be loaded, failed to load, unable to load, not built, is required, are required'], unless: file not found error}
      - {weight: 16, all: ['$tool, $library', 'not found, not find, could be found, unable to find, failed to find, not be found, not locate, unable to locate, not be located, not available, unavailable, is required, missing, not set, not exist, no such command'], unless: 'kernel, kernels, solution*, solver*, config*, algo*, backend*, available for, available on rocm, argument*, rule to make'}
      - {weight: 13, all: ['not compiled with, not built with, compiled without, built without, not linked']}
      - {weight: 11, all: [installed, 'ensure, make sure, check, verify, require*, need*, no']}
      - {weight: 33, all: [is not defined, '$library, amdsmi, pynvml'], unless: 'compil*'}
      - {weight: 11, all: [import error]}
      - {weight: 18, all: ['sgl kernel, flash attn', 'is not available, unavailable'], unless: backend}
      - {weight: 16, all: ['nvml error, cuda setup failed, dlopen failed']}
      - {weight: 15, all: ['nvidia smi, nvcc', '$failure, non zero']}
      - {weight: 11, all: ['requires, is required, are required, depends on', '$library, $tool, accelerate, peft, bitsandbytes']}
    examples:
      - 'ImportError: Failed to import aiter. Make sure AITER is installed and accessible.'
      - 'RuntimeError: torchcodec is needed for audio decoding; get it with `pip install torchcodec`.'

  - class: api-drift
    remedy: >-
      An installed package seems not to match its caller. Move both pins together, or restore the old one. If both sides
      are your own code, it is an ordinary bug.
    cues:
      - {weight: 17, all: ['version*, release', '$refusal, $disagreement, too old, too new, newer, older, outdated, upgrade, downgrade, require*, at least, minimum, >=, or higher, or later, or above, expect*'], unless: 'format version, file, must be in'}
      - {weight: 17, all: ['upgrade, downgrade, too old, outdated, or newer, or later, newer than, older than', '$failure, please, require*'], unless: 'connection, $target'}
      - {weight: 17, all: ['$library, $tool, rocm', '>= #, == #, <= #, < #', 'require*, need*, incompatib*, found, installed'], unless: 'assert, check failed, %, got'}
      - {weight: 16, all: ['was removed, been removed, is removed, was renamed, been renamed, been moved, no longer, is deprecated, been deprecated, breaking change', $failure], unless: 'exist*, running, alive'}
      - {weight: 16, all: ['abi, symbol, symbols, entry point, function signature*, overload*', '$absence, $disagreement, undefined, unresolved, changed, incompatib*'], unless: 'lld, ld'}
      # These outweigh the ordinary bugs of the same wording only where a library seems to be involved.
      - {weight: 33, all: [$call, '$library, $operation, $backend, $element, init, forward, from pretrained']}
      - {weight: 33, all: [$call], near: 'site packages, dist packages'}
      - {weight: 33, all: [has no attribute, $library], unless: none type}
      - {weight: 33, all: [has no attribute], near: 'transformers, diffusers, huggingface hub, triton, aiter', unless: none type}
      - {weight: 14, all: ['compiled against, built against, compiled with, built with, built for', '$disagreement, but, incompatib*']}
      - {weight: 18, all: ['installed version, this version, your version, glibc*, cxxabi*', '$absence, not provide*, not have, has no']}
      - {weight: 18, all: ['incompatib*, not compatible, out of date', 'import error, numpy, protobuf, protoc, torch #, pytorch, transformers, python #']}
      - {weight: 14, all: ['# arguments, # argument, # args, # positional, number of arguments', 'expect*, takes, but got, mismatch*']}
      - {weight: 15, all: ['attribute error, dlsym, get proc address', 'function, symbol', $absence]}
      - {weight: 33, all: ['incompatible function arguments, was specified but unrecogni*, unknown keyword argument, module object is not callable']}
      - {weight: 33, all: [has no attribute, 'type object, dynamic cache, tokenizer object, processor object, kernel object, jit function, device properties'], unless: none type}
      - {weight: 14, all: ['removed, dropped, renamed, replaced by, been updated, has changed', '$library, $tool, api', $failure]}
    examples:
      - 'RuntimeError: the engine needs a newer release of its kernels'

  - class: dtype-format
    remedy: An element type or a layout seems to be refused. Cast or repack at the call, or choose a back end that takes it.
    cues:
      - {weight: 18, all: [$dtype, '$refusal, $demand, $disagreement, $wrongness']}
      - {weight: 16, all: [$element, '$refusal, $wrongness, convert*, conversion, cast, casting']}
      - {weight: 14, all: [$element, '$demand, $disagreement'], unless: enabled}
      - {weight: 14, all: [$layout, '$refusal, $disagreement, $wrongness, must, expect*, require*']}
      - {weight: 13, all: ['type, types, precision, format', $refusal, '$tensor, $operation, $library']}
      - {weight: 17, all: ['or type, or types, or dtype*, and dtype*', $refusal]}
      - {weight: 11, all: ['$dtype, $element', '$objection, $absence']}
      - {weight: 13, all: ['float, double, long, int, bool, integer, floating point', '$refusal, expect*, must, not be cast', '$tensor, $operation']}
      - {weight: 16, all: ['cast, casting, promot*', 'type, types', '$mishap, $refusal']}
      - {weight: 10, all: ['dtype*, scalar type*, fnuz', $failure]}
    examples:
      - 'TypeError: HIP causal_conv1d kernel requires bfloat16 `conv_states`.'
      - 'ValueError: q/k/v dtype must match: torch.half/torch.half/torch.float'

  - class: backend-dispatch
    remedy: The chosen back end seems not to take this configuration. Choose another, or change the option that it names.
    cues:
      - {weight: 16, all: [$platform, $refusal]}
      - {weight: 15, all: [$backend, '$refusal, $absence, no valid, no suitable, no matching, no available, no compatible, not registered, not select*']}
      - {weight: 15, all: ['no', '$backend, instance*, config*', 'found, available, support*, match*, registered', '$operation, $library, $backend']}
      - {weight: 15, all: ['no kernel*, no backend*, no solution*, no solver*, no implementation, no algo*']}
      - {weight: 14, all: ['$operation, $library', '$refusal, not available, unavailable']}
      - {weight: 13, all: ['backend*', 'require*, supports, unknown, invalid, only']}
      - {weight: 13, all: [$platform, 'require*, only, not available, unavailable']}
      - {weight: 12, all: ['tuned, tuning, config*, instance*', $absence, '$operation, $library']}
      - {weight: 11, all: [$refusal], near: '$backend, $operation, $library, rocm, hip'}
      - {weight: 15, all: ['no execution plan*, no plan, no engine*, no fallback, no tactic*, no candidate*']}
      - {weight: 13, all: ['$library, $operation', 'must be enabled, must be disabled, to be enabled, specific']}
      - {weight: 14, all: ['stream is capturing, stream capture*, during capture, graph capture', 'not permitted, $refusal']}
      - {weight: 17, all: ['heuristic*, tuned, tuning, autotun*', 'no, zero, returned #, empty, $absence']}
      - {weight: 15, all: ['heuristic*, solution*, solver*', '$mishap', $library]}
      - {weight: 17, all: ['only nvidia, only cuda, nvidia gpu*, nvidia device*', 'only, require*']}
      - {weight: 10, all: ['backend*, dispatch*, solver*, heuristic*', $failure], unless: 'must be, storage, inductor'}
    examples:
      - 'ValueError: trtllm_mla backend can only be used with MLA models.'
      - 'NotImplementedError: HIP fused compressor expects paged metadata'

  - class: arch-unsupported
    remedy: The code seems not to cover this GPU. Gate it on the arch, or use a build made for this target.
    cues:
      - {weight: 20, all: [$target, '$refusal, too old, not compiled for, not built for, not in']}
      - {weight: 17, all: [$target, '$absence, $wrongness, require*, only, no']}
      - {weight: 19, all: [$resource, '$excess, $shortage, $refusal, limit, maximum'], unless: 'broadcast, shm'}
      - {weight: 14, all: [$resource, '$demand, $disagreement, $wrongness']}
      - {weight: 16, all: ['arch, archs, architecture*, hardware, processor, instruction', '$refusal, $wrongness'], unless: 'model*, causal lm, conditional generation, checkpoint'}
      - {weight: 14, all: ['gpu, gpus, device', 'not support*, unsupport*']}
      - {weight: 19, all: ['device limit*, hardware limit*, device maximum', $excess]}
      - {weight: 10, all: ['gfx*, lds, wavefront*, code object*', $failure]}
    examples:
      - 'RuntimeError: the fused norm was not built for RDNA3 cards'

  - class: numeric-drift
    remedy: >-
      The values seem to be near their reference, but the log does not prove it. Measure the error with `wavecheck compare`
      before you touch a tolerance.
    cues:
      - {weight: 14, all: ['tolerance*, atol, rtol, tol, ulp, ulps, epsilon', '$excess, $mishap, assert*, outside, not within, $disagreement'], unless: 'must be, invalid'}
      - {weight: 14, all: ['not close, not sufficiently close, close enough, not numerically close, not approximately, not all close, not similar, all close, is close, not almost equal, assert close, approx', $failure]}
      - {weight: 16, all: ['bitwise, bit exact, bit identical, bit for bit, deterministic*, nondetermin*, reproducib*, batch invarian*', '$disagreement, not identical, not deterministic, nondetermin*'], unless: 'implementation, algorithm*'}
      - {weight: 13, all: [$score, $decline, '$failure, threshold, baseline, expect*']}
      - {weight: 13, all: ['relative error, rel err*, abs err*, absolute error, max diff*, mean diff*, max err*, rms*, mse, kl div*, logprob*', '$excess, $decline']}
      - {weight: 15, all: ['differ*, mismatch*, deviat*', 'slight*, allowed, threshold, between runs, across runs, reentrant']}
    examples:
      - 'AssertionError: the two runs are not deterministic'

  - class: wrong-result
    remedy: The output seems to be wrong. Compare it with a reference, layer by layer, and leave the tolerance alone.
    cues:
      - {weight: 18, all: ['nan, nans, inf, infs, infinite, infinity, non finite, not finite, is finite', '$failure, $output, detect*, found, contain*']}
      - {weight: 17, all: ['garbage, all zero*, corrupt*, diverg*, collaps*, degenerate', '$output, $score']}
      - {weight: 16, all: ['gibberish, garbled, nonsens*, incoherent, loss scale, gradient overflow', $failure]}
      - {weight: 13, all: ['output*, result*, logits, gradient*, answer*, prediction*, generated', 'wrong, incorrect*, mismatch*, not match*, differ*, not equal, not the same, not correct, repetitive, not in order, not sorted'], unless: 'number of'}
      - {weight: 13, all: [$reference, 'mismatch*, not match*, differ*, diverg*, disagree*, deviat*']}
      - {weight: 13, all: ['correctness, verification, verify, accuracy, numeric*, parity, data validation', 'fail*, mismatch*'], unless: 'certificate, signature, ssl, host key, token, checksum, hash'}
      - {weight: 12, all: ['mismatch*, miscompar*, incorrect, wrong', 'at index, element, elements, values, data, at position, errors']}
      - {weight: 12, all: ['incorrect, wrong', expected, 'got, actual']}
      - {weight: 11, all: ['generated text, generated output, completion, model output', 'expect*', 'but got, not in']}
      - {weight: 12, all: ['not converge*, failed to converge, not positive definite', $failure]}
    examples:
      - 'AssertionError: the fused logits disagree with the reference'

  - class: shape-edge
    remedy: A check on the size of a tensor seems to have failed. Handle this shape, or send it to a kernel that does.
    cues:
      - {weight: 17, all: [$dimension, '$demand, $disagreement, $wrongness, $excess, $shortage, $divisibility']}
      - {weight: 16, all: [$dimension, $refusal]}
      - {weight: 16, all: [$divisibility, '$demand, not, $failure', '$extent, $tensor, $operation']}
      - {weight: 15, all: ['$tensor, batch, grid, sequence*', 'empty, zero sized, zero size, zero length, zero elements, is none, not none, not be none, got none, none type, undefined tensor', '$failure, $demand']}
      - {weight: 13, all: [$extent, '$demand, $disagreement, $excess, $wrongness', '$tensor, $operation'], unless: 'positive, non negative, be set, provided, is required, at least'}
      - {weight: 13, all: ['index, indices, slice', 'out of bound*, out of range', 'size, $tensor']}
      - {weight: 12, all: ['size, sizes, rows, columns, m, n, k, batch size, block size, page size, group size', 'mismatch*, not match*, must match, must equal, must be equal, check eq, !=, ==']}
      - {weight: 11, all: [$dimension, '$objection, can not']}
      - {weight: 11, all: ['size, sizes, length, lengths, elements, channels, rows, columns', 'mismatch*, not match*, must have, must match, invalid for, must be equal']}
      - {weight: 11, all: [$extent, '$demand, $disagreement, $excess'], near: '$operation, kernel*'}
      - {weight: 14, all: ['problem size, grid size, gemm size, # bit index*, int32 index*', '$wrongness, $excess, $refusal, $demand']}
      - {weight: 12, all: ['tokens, features, placeholders, number of', 'not match*, mismatch*', '$tensor, image, features']}
      - {weight: 12, all: ['$tensor', 'at least one, too large, too small', 'concatenat*, stack, index*, kernel']}
      - {weight: 12, all: ['grid, tokens, batch size, num tokens, numel, rows, tensor size', 'is zero, be zero, > #, greater than zero, greater than #', $failure]}
      - {weight: 10, all: ['shape, shapes, ndim, stride, strides, input size', $failure], unless: 'ret check'}
    examples:
      - 'ValueError: linear output has shape (4, 96), expected (4, 128)'
      - 'AssertionError: K mismatch: x=512, w=256'

  - class: fixture-state
    remedy: The test seems to lean on state that it does not set up, or that another left. `wavecheck order` names that test.
    cues:
      - {weight: 16, all: ['not initiali*, not been initiali*, not yet initiali*, uninitiali*, not been set, not set up, not been called, not been created, not been started, never initiali*, be set up, before initiali*, be initiali*', '$failure, must, please'], unless: 'weight*, param*, $gpu, $driver, cuda, hip'}
      - {weight: 16, all: ['already, twice, more than once, only once, a second time, reinit*', 'initiali*, init, instantiat*, register*, started, running, set, in use, bound, created, destroyed, closed, configured, defined, called, applied, patched, loaded']}
      - {weight: 14, all: [$state, 'not set, is none, not none, destroyed, closed, torn down, shut down, not active, no active, no current, no running, leaked, already exist*, stale', '$failure, must']}
      - {weight: 18, all: ['fork*', 'spawn, cuda, hip, gpu, subprocess, start method', '$failure, must']}
      - {weight: 15, all: ['port, ports, socket, address', 'in use, occupied, bind, listen, busy, taken, not available, unavailable, already', '$failure, already, in use']}
      - {weight: 14, all: ['call, called', 'init*, setup', 'first, before, forget']}
      - {weight: 16, all: ['master addr, master port, world size, local rank', 'not set, missing, not defined']}
      - {weight: 17, all: ['per process, same process, properly cleaned, cleaned up before, previous test, another instance', $failure]}
      - {weight: 13, all: ['duplicate*', 'regist*']}
    examples:
      - 'RuntimeError: moe runner is not initialized'

  - class: device-visibility
    remedy: The process seems not to see the GPUs that it needs. `wavecheck doctor` shows what the runtime sees.
    cues:
      - {weight: 16, all: [$gpu, '$absence, not visible, no visible, not see, not accessible, not recogni*, not enough, too few, not access, not open'], unless: 'memory, vram'}
      - {weight: 17, all: ['no gpu*, no amd gpu*, no device, no devices, no cuda device*, no hip device*, no rocm device*, no accelerator*, no usable gpu*, no usable device*, no compatible gpu*, no supported gpu*, no agents, no rocm runtime, no hip runtime, zero devices, zero gpus, without a gpu, without gpu'], unless: 'memory, kernel*, code'}
      - {weight: 18, all: ['visible devices', '$failure, $demand, $disagreement, $wrongness']}
      - {weight: 15, all: ['$driver, $gpu', 'init*, enumerat*, detect*, query*, discover*, open, not loaded, permission*', '$failure, not loaded, denied']}
      - {weight: 15, all: ['gpus, devices, gpu index, device count, gpu count, device id*, device index, gpu id*, ordinal', 'available, visible, found, only, at least, expect*, require*, need*, out of range, invalid, exceed*', '$failure, $demand'], unless: 'same device, two devices, memory, nvidia'}
      - {weight: 14, all: ['cuda, rocm, hip', 'is not available, not available, is available, unavailable', '$failure'], unless: '$operation, $backend, $library'}
      - {weight: 11, all: [$driver, '$absence, $mishap, amdsmi error, hsa error, error from, insufficient']}
      - {weight: 14, all: ['gpu is required, gpu required, requires a gpu, requires gpu, need a gpu, needs a gpu, gpu is needed, cuda is required, requires cuda']}
    examples:
      - 'RuntimeError: could not enumerate the accelerators of this host'

  - class: gpu-fault
    remedy: A kernel seems to have faulted or hung. Rerun with AMD_SERIALIZE_KERNEL=3 to name it.
    cues:
      - {weight: 18, all: ['$gpu, amdgpu, hsa, hip, cuda, device, kernel, queue, wave', 'page fault, memory fault, access fault, protection fault, memory violation, access violation, illegal access, illegal instruction, illegal opcode, invalid address, hardware exception, hardware stack, trap, trapped, faulted, coredump, core dump']}
      - {weight: 17, all: ['gpu, gpus, amdgpu, device, ring, sdma, mes, kfd', 'hang, hangs, hung, reset, lost, wedged, lockup, not responding, unresponsive, fault', '$failure, detect*, amdgpu']}
      - {weight: 16, all: ['amdgpu, kfd, drm', 'timeout, timed out, evict*, preempt*, recover*']}
      - {weight: 15, all: ['hsa status error, hsa exception, hw exception, gpu hang, aql packet, device side assert*']}
      - {weight: 12, all: ['sq intr, gfxhub, mmhub, utcl2, gpuvm']}
    examples:
      - 'RuntimeError: the device was reset while a kernel ran'

  - class: out-of-memory
    remedy: Memory seems to have run out. Check that the GPU was empty, then lower the batch size or memory fraction.
    cues:
      - {weight: 19, all: [$memory, $shortage], unless: 'shared memory, host memory, cpu memory, disk, out of bound*, out of range, heap'}
      - {weight: 17, all: [$allocation, 'fail*, unable, can not, could not, $shortage'], unless: 'port, ip, tty, cpu, host, node*, job, register*'}
      - {weight: 17, all: ['oom, out of memory, enomem', '$failure, detect*, hit']}
      - {weight: 20, all: [$memory, 'exceed*, more than, larger than, too large, need*, require*', 'available, free, capacity, limit, budget, # gib, # gb, # mib, # mb'], unless: 'shared memory'}
      - {weight: 15, all: ['mem fraction*, memory fraction, memory utilization', 'increas*, decreas*, reduc*, lower, rais*']}
      - {weight: 17, all: ['tried to allocate, trying to allocate, enough free, enough memory, enough gpu memory, enough vram', $failure]}
      - {weight: 10, all: ['gpu memory, device memory, vram, free memory', $failure], unless: 'leak*, must be'}
    examples:
      - 'RuntimeError: the token pool is exhausted'

  - class: collective
    remedy: Communication between ranks seems to have failed. Rerun with NCCL_DEBUG=INFO and read the first rank that complains.
    cues:
      - {weight: 17, all: [$collective, 'timeout, timed out, hang*, hung, stuck, deadlock*, connection closed, connection reset, connection refused']}
      - {weight: 13, all: [$collective, '$mishap, $wrongness, mismatch*']}
      - {weight: 11, all: [$collective, $failure], unless: $objection}
      - {weight: 17, all: ['rank, ranks, peer, peers, barrier, rendezvous*, tcp store, c10d, process group', 'timeout, timed out, not join*, not respond*, desync*, out of sync, unreachable, deadlock*']}
      - {weight: 12, all: ['rendezvous*, tcp store', $failure]}
      - {weight: 19, all: ['dist network error, dist store error']}
    examples:
      - 'RuntimeError: rank 3 did not join the barrier'

  - class: compile-error
    remedy: A build seems to have failed. Look above this line for the compiler's first error.
    cues:
      - {weight: 12, all: [$build, $failure], unless: '$objection, request, prompt, url, regex, grammar, docs, image, no such file, is required, ret check, torch jit, this build'}
      - {weight: 15, all: ['undeclared, not declared, undefined reference, redefinition, redeclar*, is ambiguous, no viable, no matching function, no matching member, no matching constructor, incomplete type, template argument*, instantiation, constexpr, static assert*, inline asm, intrinsic, expected expression, preprocessor, bad machine code, multiple definition, rule to make, hidden symbol, duplicate symbol, relocation', '$failure, lld']}
      - {weight: 15, all: ['header, include', $absence, 'h, hpp, cuh, file']}
      - {weight: 14, all: ['llvm, mlir, dyn cast, unreachable executed', 'assert*, bug report, unreachable, stack dump']}
      - {weight: 14, all: ['inductor error, lowering exception, makefile', $failure]}
      - {weight: 11, all: ['instruction, operand, lvalue, rvalue, global function, device function, host function, parameter of type, macro, overloaded, valid include, builtin, initializer, specifier, after expression, for constraint, declaration of, in namespace', error], unless: '$objection, runtime error, exception'}
    examples:
      - 'RuntimeError: lowering of the fused kernel to LLVM went wrong'

  - class: timeout
    remedy: Something seems to have run out of time. Compare with its usual duration to tell a hang from a slow run.
    cues:
      - {weight: 15, all: ['timed out, timing out, times out, deadline exceeded, time limit, too long to, took too long, taking too long']}
      - {weight: 14, all: ['timeout*, deadline, watchdog', '$failure, due to, exceed*, expir*, reach*, hit, after, trigger*, kill*, waiting'], unless: 'must be, invalid, argument, parameter, with exception'}
      - {weight: 14, all: ['not, never, no, fail*, unable', 'within #, after #, in #, for #', '# s, # sec*, # min*, # hour*, # ms', 'ready, healthy, start*, finish*, complet*, respon*, progress, output, come up, exit, return, heartbeat, available, receiv*']}
      - {weight: 14, all: ['exceeded #, longer than #, more than #', '# s, # sec*, # min*, # hour*', 'kill*, terminat*, abort*, cancel*']}
      - {weight: 12, all: ['hang, hangs, hanging, hung, stuck, stalled, deadlock*, unresponsive, never became, not become, in time', '$failure, detect*, kill*']}
      - {weight: 13, all: ['killed after, took longer, waited, time budget, minute limit, hour limit, giving up after, gave up after', '# s, # sec*, # min*, # hour*, exceed*']}
      - {weight: 12, all: ['startup timeout, start timeout, test timeout, job timeout, execution timeout'], unless: 'is #, timeout #, set'}
    examples:
      - 'RuntimeError: the engine gave no response within 600 seconds'

  - class: perf-regression
    remedy: A speed bound seems to be missed. Rerun on an idle runner; if it holds, bisect.
    cues:
      - {weight: 16, all: [$speed, $decline, '$failure, regress*, threshold, baseline, expect*, target, floor, budget, minimum, limit']}
      - {weight: 18, all: ['$speed, benchmark*', 'must, should, expect*', 'exceed*, at least, at most, regress*, faster, reach*']}
      - {weight: 15, all: ['slower, too slow, slowdown, not faster', '$failure, than, detect*']}
      - {weight: 13, all: ['regression*, regressed', 'bench*, %, baseline, threshold, # ms, # x, time']}
      - {weight: 11, all: [$speed, 'assert*, check failed, test failed, threshold, target, sla, slo', $failure, '#']}
      - {weight: 12, all: ['per iteration, per step, per token, per batch', 'seconds, ms, time', $decline, $failure]}
    examples:
      - 'AssertionError: decode is not faster than the eager path'

  - class: infrastructure
    remedy: The machine or a service seems to be at fault, not the change. Rerun the job.
    cues:
      - {weight: 17, all: [$network, 'timeout, timed out, unreachable, connect*, refused, reset, unavailable, forbidden, unauthorized, denied, too many requests, rate limit*, throttl*, interrupted, eof, resolve', '$failure, timed out, denied, refused'], unless: 'localhost, dist network error'}
      - {weight: 13, all: ['fatal reference, gitconfig, github api, http error #, # client error, while getting, bad zip file, runner work, download*, upload*, fetch*, pull, pulling, push*, clone, cloning, checkout, dns, ssl*, tls, certificate*, proxy, network, registry, mirror*, artifact*, s3, bucket, hf hub, apt, repodata, cache service, tar, unzip, gzip, wget, curl, connection broken', '$failure, bad zip file'], unless: '$objection, localhost, pull request, tensor, bad request'}
      - {weight: 16, all: [$machine, 'offline, lost, disconnect*, unreachable, evicted, preempted, shutdown, shut down, full, no space, exceed*, denied, not running, unhealthy, terminated, not respond*, not start*, failed to start, unable to start, expired, unavailable'], unless: 'model runner, graph runner, moe runner'}
      - {weight: 12, all: ['docker*, podman, container*, kubernetes, kubectl, k8s, pod, slurm*, srun, sbatch, jenkins, buildkite, self hosted, disk, nfs, mount*, ssh, dpkg, sccache', '$failure, unexpected'], unless: $objection}
      - {weight: 15, all: ['rate limit*, too many requests, service unavailable, bad gateway, server busy, quota, authentication, try again later', '$failure, exceed*, reach*']}
      - {weight: 15, all: ['exec format error, text file busy, connect timeout, node is not ready, node not ready, no runner*, no enabled runner*, no agent, no nodes, no available node*']}
      - {weight: 12, all: ['permission denied, permission error, access denied, operation not permitted'], unless: 'hip, cuda'}
    examples:
      - 'Error: the artifact store is unreachable'

  - class: ci-gate
    remedy: A rule of the workflow seems to have stopped the job. Do what the message asks, then rerun.
    cues:
      - {weight: 17, all: ['label, labels, labeled, labelled', '$change, run ci, ready, add the, add a', '$demand, $absence, without, not have, no, add, block*']}
      - {weight: 16, all: [$change, 'draft, wip, work in progress, approv*, authoriz*, unauthoriz*, permission*, trusted, untrusted, sign off, signed off, cla, dco, title, description, rebase*, behind, out of date, conflict*, frozen, freeze, blocked, blocking, cooldown, superseded, gate, gated, not allowed, linked issue, milestone, convention*, member, trigger*', '$failure, $demand, not, block*, please, skipp*, declin*, denied']}
      - {weight: 15, all: ['cancel*, skip*, stopp*, abort*', 'newer, superseded, higher priority, concurrency, new commit*, fail fast, fast fail', 'run, runs, job, jobs, build, workflow*, pipeline']}
      - {weight: 14, all: ['jobs, job, required checks, status check*, stage, workflow*', 'required, dependent, upstream, previous, prerequisite, needed, one or more, some', 'fail*, cancel*, not succe*, not pass*']}
      - {weight: 14, all: ['checks were not successful, not all checks']}
      - {weight: 14, all: ['changelog, release note*, news fragment, linked issue, sign off, cla', '$absence, require*', $failure]}
      - {weight: 14, all: ['was superseded, been superseded']}
    examples:
      - 'Error: a maintainer must approve this workflow first'
