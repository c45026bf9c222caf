# Compilers, collectives, time limits and signals: each often stands in front of a deeper cause.
version: 1
rules:
  - kind: source-error
    class: compile-error
    strength: specific
    match:
      - '\.(c|cc|cpp|cxx|cu|cuh|hip|h|hh|hpp|inc|inl|cl|s|ll|mlir)(:\d+)+: (fatal )?error\b|\.(c|cc|cpp|cu|h|hpp)\(\d+(,\d+)?\): (fatal )?error (C\d+|LNK)'
      - 'fatal error: .*(file not found|No such file)|error: (use of undeclared identifier|unknown type name|no matching function|no member named|static assertion failed)'
      - 'undefined reference to |(ld|lld|ld\.lld|lld-link): error: |error: invalid (input|output) constraint'
      - 'LLVM ERROR: |error in backend: |error: failed to legalize operation|\bloc\(.*\): error: '
      - '^(\S+: )?error: (.llvm\.|.tt\w*\.|.amdg\w+\.|invalid operand|invalid instruction|illegal instruction detected|cannot compile|expected .* before|unable to execute command)|unsupported option .-|unrecognized command.line option|unknown argument: .-|clang frontend command failed|internal compiler error'
      - 'PLEASE submit a bug report to \S*llvm|UNREACHABLE executed|Bad machine code: |\b(llvm|mlir)(/|::).*: Assertion .* failed'
      - 'error: .*\[-Werror\b'
      - '^<(inline asm|instantiation|built-in)>(:\d+)+: error|^nvcc fatal'
    unless: 'error: (Value of|Expected|The difference|Failed)'
    remedy: >-
      The source does not compile for ROCm. Put CUDA-only headers and intrinsics behind USE_ROCM, and
      reproduce with the compiler line above the message.
    examples:
      - "situ_and_mul.cuh:21:10: fatal error: 'cuda_fp8.h' file not found"
      - 'PLEASE submit a bug report to https://github.com/llvm/llvm-project/issues/ and include the crash backtrace.'
      - "k.hip:3:7: error: unused variable 'lane' [-Werror,-Wunused-variable]"
      - '<inline asm>:1:2: error: invalid operand for instruction'

  - kind: build-failed
    class: compile-error
    strength: likely
    match:
      - 'CompilationError|CompileError|PassManager::run failed|Error building extension|Error compiling objects for extension'
      - 'failed jit build|build \[\S+\] (under \S+ )?failed|ninja: build stopped|ninja exited with status'
      - 'errors? generated when compiling|(clang|clang\+\+|hipcc|amdclang\+*|gcc|g\+\+|cc1plus|collect2)(-\d+)?(\.exe)?: (fatal )?error'
      - 'HIPRTC_ERROR_COMPILATION|Code object build failed|comgr status = ERROR|(kernel|jit|hip|triton) compilation failed|Failed to compile'
      - 'Command .\[.\S*(hipcc|gcc|g\+\+|clang\+*|ninja|lld).,.*returned non-zero|CMake Error\b'
      - 'Failed to (translate|link|lower)\b|Compilation (failed|error)|(ninja|cmake|hipcc|build|compil\w+|linker) (command )?(has )?failed|error: command \S*(hipcc|gcc|g\+\+|clang\S*) failed|Pipeline failed while executing|fatal error LNK|^g?make(\[\d+\])?: \*\*\* .*\.o\] Error'
      - 'compile \w* ?header fail|Failed to load newly compiled|UnsupportedLanguageConstruct|CompileTimeAssertionFailure|CppCompileError'
      - '\b[1-9]\d* errors? generated\.|^FAILED: (\[code=\d+\] )?\S+\.(o|obj|hsaco|so)\b|error: could not compile|AMD_COMGR_ACTION_\w+: ERROR|BUILD_PROGRAM_FAILURE'
    unless: '^re\.error|compile (the )?(regex|pattern|grammar|template)'
    remedy: "A build failed. The compiler's first error, above this line, says why; clear the JIT cache if there is none."
    examples:
      - 'RuntimeError: PassManager::run failed'
      - 'RuntimeError: Compile PreCompile Header fail, command: g++ -x c++-header'
      - '9 errors generated.'
      - 'FAILED: [code=1] src/CMakeFiles/x.dir/a.cpp.o'

  - kind: package-build
    class: compile-error
    strength: symptom
    match:
      - 'Failed building (wheel|editable) for|Failed to build\b|Building wheel for \S+ .*did not run successfully'
    unless: 'build (the |a )?(request|prompt|url|message|response)'
    remedy: 'A package did not build, and the log shows no deeper cause. Install it with `pip install -v` to see the first error.'
    examples:
      - 'ERROR: Failed building wheel for sgl-kernel'

  - kind: collective-error
    class: collective
    strength: likely
    match:
      - '[NR]CCL error|nccl(UnhandledCuda|System|Internal|Remote)Error|ncclInvalid(Usage|Argument)|[NR]CCL (communicator was aborted|failure)'
      - 'Test NCCL failure|DistBackendError|nccl\w+\(.*\) failed'
      - '[NR]CCL_ERROR|[NR]CCL .*(unhandled (system|cuda|hip) error|internal error|invalid usage|remote process exited)|\b(all.?reduce|all.?gather|reduce.?scatter|all.?to.?all) (\w+ ){0,2}(timed out|hung)|rccl\S* .*(failed|error)\b.*\d'
      - '\bfail\w* [NR]CCL call|[NR]CCL (call|operation|init\w*|comm\w*) .*(fail|abort|error)|nccl(Comm|Group|AllReduce|AllGather|Send|Recv)\w* .*(fail|error|returned)'
      - '\bibv_\w+\b.*fail|UCX +ERROR|(custom|quick).?all.?reduce.*(fail|error)|(rocshmem|mori)\b.*(init\w*|connect\w*) fail|Timed out .* (waiting for (send|recv|clients)|for key)|monitoredBarrier'
      - 'Gloo connectFullMesh failed|gloo/transport/\S+ Timed out|mismatch between collectives on ranks|DeepEP (\w+:? ){1,4}timeout|\bMPI_ERR_[A-Z]|other ranks that didn.t finish|Heartbeat monitor timed out'
    remedy: &collective-remedy >-
      RCCL failed. Rerun with NCCL_DEBUG=INFO and read the first rank that complains; check peer access,
      the size of /dev/shm and iommu=pt.
    examples:
      - 'RuntimeError: NCCL error: unhandled cuda error'
      - 'RuntimeError: Gloo connectFullMesh failed with [gloo/transport/tcp/pair.cc:144] no error'
      - 'RuntimeError: DeepEP error: CPU recv timeout'

  - kind: collective-transport
    class: collective
    strength: likely
    match:
      - 'NCCL WARN (Bootstrap : no socket|Cuda failure|HIP failure|.*failed|Error|NET/\S+ ?: Got (completion|async))|hipIpc(Get|Open)MemHandle.*(fail|invalid)'
    unless: 'plugin|libibverbs|iommu|dmabuf|rocm_smi|Missing "'
    in_warnings: true
    remedy: *collective-remedy
    examples:
      - 'node:71:71 [0] transport/p2p.cc:235 NCCL WARN hipIpcGetMemHandle failed : invalid argument'

  - kind: collective-watchdog
    class: collective
    strength: likely
    match:
      - 'Watchdog caught collective operation timeout|ProcessGroupNCCL.s watchdog got stuck|WorkNCCL\(.*before timing out'
      - 'Some NCCL operations have failed or timed out|[NR]CCL (watchdog )?time(d )?out'
    remedy: >-
      One rank never joined a collective. Find the rank that stopped first: ranks must call the same
      collectives in the same order.
    waiver: skip
    examples:
      - '[Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=4, OpType=ALLREDUCE) ran for 600017 milliseconds before timing out.'

  - kind: server-start-timeout
    class: timeout
    strength: symptom
    match:
      - 'Server (failed to start|did not (start|become \w+)|not ready) (with)?in|Timed out waiting for (the )?(server|engine)'
    remedy: >-
      The server was not ready in time. A first aiter build or a model download is the usual reason: warm
      those caches in the image before raising the limit.
    examples:
      - 'TimeoutError: Server failed to start within the timeout period.'

  - kind: job-timeout
    class: timeout
    strength: symptom
    ends_job: true
    match:
      - 'exceeded the maximum execution time|The action .*has timed out|Build timed out|DUE TO TIME LIMIT|execution took longer than|Timeout has been exceeded'
    remedy: >-
      The step ran out of time. See whether its last test hung; if not, rebalance with
      `wavecheck plan --history --budget`.
    waiver: none
    examples:
      - "##[error]The action 'Run test' has timed out after 30 minutes."

  - kind: test-timeout
    class: timeout
    strength: symptom
    match:
      - 'TIMEOUT: \S+ after|\*\*\*Timeout|\(Timeout\)|\(timeout after \d|Failed: Timeout|\+{5} Timeout \+{5}|\bTIMEOUT in \d'
      - 'TimeoutError|TimeoutExpired|TimeoutException|DEADLINE_EXCEEDED|Watchdog timeout|Timeout \(\d+:\d\d:\d\d\)!'
      - '\btimed out (after|waiting|in|at)\b|(test|command|process|operation|call|request|read) timed out|exceeded (the |its )?(time ?out|time limit)'
      - '(is|was|got) (killed|terminated|cancel+ed) (due to|after|by) (a )?time.?out|(exit ?code|exited with (code|status))\W+124\b|Too long with no output|(hang|hung|stuck) (detected|for \d)|did not (finish|complete|respond) (with)?in|\btime.?out (reached|expired|exceeded|occurred)|\btimed out(\W*$|[.!] )'
      - 'Command took >\d+|returning 124\b'
      - '(Error|Exception): Time.?out(:| after| while| error)|time.?out (while |when )?waiting'
      - 'context deadline exceeded|DeadlineExceeded|No output has been received in the last|couldn.t get a response from \w+ for last \d'
    unless: '^NameError|^ImportError|has no attribute'
    remedy: >-
      The test exceeded its limit with no deeper cause in the log. Compare with its usual time: near the
      limit it needs a better estimate, far below it the test hung.
    examples:
      - 'E   Failed: Timeout >300.0s'
      - 'RuntimeError: Timeout: no answer from the scheduler after 60 seconds'
      - 'Error: context deadline exceeded'
      - 'Engine iteration timed out. This should never happen!'

  - kind: signal
    class: process-crash
    strength: symptom
    match:
      - 'Segmentation fault|\bSIG(SEGV|ABRT|BUS|ILL|FPE)\b|Fatal Python error|\(core dumped\)|^Aborted\b|^Bus error'
      - '(exit ?code|exited with (code|status)|return ?code)\W+(-(4|6|7|8|11)|13[24569])\b|\(SEGFAULT\)|Exception: SegFault|Subprocess aborted'
      - 'double free or corruption|free\(\): invalid|SEH exception with code|AddressSanitizer: '
      - '\bsegfault\b|Illegal instruction|Floating point exception|stack smashing detected|corrupted (size|double-linked)|Windows fatal exception|0xC0000(005|409)|322122(5477|6505)|Received signal (4|6|7|8|11)\b|signal (6|11)\b'
    remedy: >-
      The process died of a signal and said nothing more. Rerun with PYTHONFAULTHANDLER=1 and
      AMD_LOG_LEVEL=3, or under rocgdb.
    examples:
      - 'Fatal Python error: Segmentation fault'
