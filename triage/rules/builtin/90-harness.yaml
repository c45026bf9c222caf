# What says nothing about a cause: chatter, and the failures that a harness raises on behalf of
# another process.
version: 1
harmless:
  - '^\W*(info|debug|note|notice|hint|tip|warn|warning)\b|\b(NCCL|RCCL) (INFO|WARN)\b|\w*Warning\b[:\] ]|\[(info|debug|warn)\]|\bInfo2? \['
  - 'fall(s|ing)?[ -]?back|will (be )?(use|retry|disable|ignore|skip)|\b(retrying|ignoring|ignored?|skipping|skipped|skip (it|this)|disabling|continuing)\b|using .*instead'
  - 'amdgpu\.ids|^-- |Compile with .TORCH_USE_\w+_DSA|might be asynchronously reported|For debugging consider|^Search for .(hip|cuda)Error'
  - '\b(server_args|ServerArgs|Namespace)[=(]|non-default args|\boptional (dependenc|package|module|feature|import|extra|librar|kernel|component|backend|plugin)|\(optional\)|\b(is|are) optional\b|\bexpected (error|failure|exception)'
  - ' - (info|debug|warning) - |\| (info|debug|warning) +\||\blevel=(info|debug|warn)|: (warning|note|remark): |\bWarning \[|^\[\w+\] (info|warn)'
  - '^(\[\w+\] )?Failed to import \S+( from \S+)?(,| with)|type hints mismatch|dependency resolver does not currently|Unable to register cu\w+ factory|\b(0|no) (errors?|failures?|failed)\b|(^|\s)-W(no-)?error'
  - 'There are some potential root causes'
  - '^(✓|✅)|will be (overwritten|resized|rounded)|; adjusted |\. Rounding |, trying port |; routing to '
  - '^\W*(if|to|you (can|may|might)|consider|try|see)\b|failed to .*\b(upload|post|report|record)\b.*\b(reports?|stats|metrics|coverage|telemetry)\b'
  - '(\bis|[;,]) disabled\b|\bdisabled:|\b(chang(e|ing) \w+ (from|to)|switching to|overriding|overwriting|to silence)\b|[,;:] (using|setting|running) '
rules:
  - kind: lost-server
    class: unknown
    strength: outer
    match:
      - '(server|engine|worker|scheduler|child|subprocess|process|rank \d+)\w* .*\b(exited|died|dead|ended|terminated|crashed|killed|failed|abandoned)'
      - 'EngineDeadError|EngineCore encountered|ChildFailedError|ProcessExitedException|ProcessRaisedException|BrokenProcessPool|ActorDiedError'
      - 'Connection ?(Refused|Reset|Aborted|Error|closed)|RemoteDisconnected|RemoteProtocolError|ServerDisconnected|MaxRetryError|NewConnectionError|ChunkedEncodingError|ProtocolError'
      - 'JSONDecodeError|EOFError|BrokenPipeError|KeyboardInterrupt|CancelledError|SystemExit|InternalServerError|500 Server Error'
    remedy: >-
      A server or child process went away and its own output is not in this log. Keep that output and
      triage it too.
    examples:
      - 'Exception: Server process exited with code -9. Check server logs for errors.'

  - kind: failed-command
    class: unknown
    strength: outer
    match:
      - 'CalledProcessError|returned non-zero exit status|exceed maximum number of retries'
      - '(exit(ed)?|completed|failed|returned) (with )?(exit )?(code|status) -?[1-9]'
      - '\d+/\d+ failed!|Executing the custom container implementation failed'
    unless: 'completed with exit code 137'
    remedy: 'A command failed and no rule knows why. Read the lines above this one.'
    examples:
      - '##[error]Process completed with exit code 1.'

  - kind: exit-status-check
    class: unknown
    strength: outer
    match:
      - 'assert -?\d+ == \d+$|AssertionError: -?\d+ != -?\d+'
    near: 'return_?code|exit_?(code|status)|status_code|\brc\b|\bret\b'
    remedy: 'A child process or request failed and its own output is not in this log. Keep that output and triage it too.'
    examples:
      - |
        >       assert child.returncode == 0
        E       assert 1 == 0

  - kind: cancelled
    class: unknown
    strength: outer
    match:
      - 'The operation was cancel+ed'
    remedy: >-
      The job was cancelled. Its annotations, which the log lacks, say whether by a time limit, a newer run
      or a person.
    examples:
      - '##[error]The operation was canceled.'

  - kind: unexplained
    class: unknown
    strength: hint
    match:
      - '(error|exception)\b|\b(fatal|fail(s|ed|ure)?|fault|abort(ed|ing)?|panic|killed|core dumped|terminate called)\b'
    remedy: >-
      No rule knows this failure, and nothing in it points to ROCm. Treat it as an ordinary bug, and check
      whether it fails on CUDA too.
    examples:
      - "KeyError: 'rope_theta'"

  - kind: unexpected-pass
    class: unknown
    match:
      - '\[XPASS\(strict\)\]|^Unexpected success|FAILED \(unexpected successes='
    remedy: 'The test is expected to fail, and passed. Remove its xfail rule or mark.'
    examples:
      - '[XPASS(strict)] fails on gfx942'

  - kind: killed
    class: unknown
    strength: outer
    match:
      - '^Killed$|line \d+: +\d+ Killed|completed with exit code 137'
    remedy: >-
      The process was killed from outside, most often by the kernel for want of host memory. Look at
      dmesg and the container's memory limit.
    examples:
      - 'run.sh: line 9: 4121 Killed python3 serve.py'
