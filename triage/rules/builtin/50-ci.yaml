# The workflow's own rules, and the machines and services under it.
version: 1
rules:
  - kind: label-gate
    class: ci-gate
    strength: certain
    ends_job: true
    match:
      - 'Missing required label.? .?(?P<label>[\w/:-]+)'
      - '(PR|pull request) (must have|does not have|doesn.t have|is missing|needs|requires|lacks) .*\blabel'
      - '\bThe .?(?P<label>[\w/:-]+).? label is (required|missing)'
      - 'label .?(?P<label>[\w/:-]+).? is (required|missing)|required labels? (is |are )?(missing|not found)'
      - '(needs?|requires?|missing|must have) (the |a |an )?.?(?P<label>[\w/:-]+).? label\b.*\b(CI|run|PR|test|trigger)|Label error\. Requires'
    remedy: 'No test ran. Ask a maintainer to add the label {label}, then rerun the workflow.'
    examples:
      - "Missing required label 'run-ci'."
      - "Error: The 'ready' label is required"

  - kind: draft-gate
    class: ci-gate
    strength: certain
    ends_job: true
    match:
      - '(PR|pull request) is (a |in |still (a |in )?)?draft|draft (PRs?|pull requests?) .*(block|not run|cannot)'
    unless: 'draft\W+false'
    remedy: 'No test ran. Mark the pull request ready for review.'
    examples:
      - 'PR is draft. Blocking CI.'

  - kind: policy-gate
    class: ci-gate
    strength: specific
    match:
      - 'User .\S+ already triggered|cool-?down (period )?(is )?(active|in effect|not elapsed)'
      - 'CI is (in|under) maintenance|maintenance mode is (active|on)|rebase (is )?required|must (be )?rebased? on'
      - 'workflows? (is |are )?awaiting approval|requires? approval from a maintainer'
      - 'Jobs without a job container are forbidden'
      - 'not (authorized|allowed|permitted) to (run|trigger)|(user|author|actor) .*(does not have|lacks) (write |the required )?(permission|access)|(PR|pull request) title .*(must|does not|should)|Blocking CI\b'
      - 'DCO .*(fail|missing)|(missing|no) Signed-off-by|(PR|branch) is (too far|\d+ commits) behind'
      - 'refusing to run CI|Your (PR|pull request) (is|has) .*(maximum|too (large|many))'
      - '(pull request|PR) has the \S+ label|No release type found in pull request title|from forks? (cannot|can.t|are not allowed to) run|conflicts must be resolved before'
    remedy: "No test ran. The workflow's policy held the run back: do what the message asks, then rerun."
    examples:
      - "User 'someone' already triggered this workflow in the last 120 minutes."
      - 'Error: This pull request has the do-not-merge label'

  - kind: superseded
    class: ci-gate
    strength: certain
    ends_job: true
    match:
      - 'Cancel+ing since a higher priority waiting request|The run was cancel+ed (by|forcefully)|superseded by a newer'
    remedy: 'A newer run or a person cancelled this one. Look at the latest run instead.'
    examples:
      - "##[error]Canceling since a higher priority waiting request for 'pr-test-123' exists"

  - kind: knock-on
    class: ci-gate
    strength: specific
    match:
      - '\S+ jobs failed: |The above jobs failed|Fast-fail: |Timeout waiting for \S+ jobs'
      - '(job|configuration) was cancel+ed because|(required|dependent|upstream|needed) jobs? (has |have )?(failed|did not succeed)'
    remedy: 'This job only reports the failure of another. Fix that one.'
    examples:
      - '##[error]stage-a jobs failed: stage-a-test-1-gpu-small-amd'

  - kind: runner-lost
    class: infrastructure
    strength: certain
    ends_job: true
    match:
      - 'runner.* lost communication with the server|runner has received a shutdown signal'
      - 'job was not acquired by Runner|runner .* (went offline|did not connect)'
      - 'Agent (was )?lost|agent went offline|ChannelClosedException|Job failed \(system failure\)|DUE TO (NODE FAILURE|PREEMPTION)'
      - 'Runner\.Worker.*(crash|exit)|Exited with status -1 \(agent lost|pod .*(was |has been )?(evicted|deleted|preempted)|The node was low on resource|Cannot contact \S+: |Agent .* was deleted'
      - 'hosted runner encountered an error while running your job'
    remedy: 'The machine went away under the job. Rerun it; if it recurs, check that runner for host memory or a GPU reset.'
    examples:
      - '##[error]The self-hosted runner lost communication with the server.'
      - 'The hosted runner encountered an error while running your job. (Error Type: Disconnect).'

  - kind: full-disk
    class: infrastructure
    strength: certain
    match:
      - 'No space left on device|Disk quota exceeded|\bENOSPC\b|not enough space on the disk'
      - '(not enough|insufficient|out of|low on) (free )?(disk|storage) ?space|disk ?space is (less|low|below)|disk (is )?full|disk.?pressure|ephemeral-storage'
    remedy: 'The disk (or /dev/shm) of the runner is full. Prune images and caches there, then rerun.'
    examples:
      - 'OSError: [Errno 28] No space left on device'
      - 'Error: insufficient disk space on /var/lib/docker'

  - kind: dirty-gpu
    class: infrastructure
    strength: specific
    match:
      - 'VRAM usage exceeds threshold|VRAM cleanup unsuccessful|memory capacity is unbalanced'
      - 'uncorrectable ECC|hipErrorECCNotCorrectable|GPUs? (is|are) (unhealthy|in an? error state)'
      - 'GPU\w* .*(not idle|still in use|occupied by other)|runner .*(is unhealthy|health.?check failed)|fallen off the bus|RAS (error|event)'
    remedy: 'The GPUs were busy or unhealthy before the test began. Clean or drain the runner, then rerun.'
    examples:
      - 'ERROR: VRAM usage exceeds threshold (5%) on some GPUs:'

  - kind: container
    class: infrastructure
    strength: specific
    match:
      - 'Error response from daemon|toomanyrequests|Docker (pull|login) failed|pull access denied|manifest unknown'
      - 'ImagePullBackOff|ErrImagePull|Cannot connect to the Docker daemon|permission denied while trying to connect to the docker'
      - 'failed to (pull|resolve source metadata for|register layer)|OCI runtime \w+ failed|Error: no \S+ image found'
      - 'pod failed to come online|\[CI-AITER-CHECK\] ERROR'
      - 'Pod \S+ is unhealthy|failed to (create|start) (the )?(shim|container|task)|error pulling image|unauthorized: authentication required'
      - 'Docker Hub login failed|image found on Docker Hub|No such image: '
      - '^Error: HttpError: HTTP request failed|failed to solve: .*(unexpected status|failed to do request)'
    unless: 'No such container'
    remedy: "The job's container could not be pulled or started. Rerun; if it recurs, log in to the registry or use a mirror."
    examples:
      - 'Error response from daemon: toomanyrequests: You have reached your unauthenticated pull rate limit.'
      - 'Error: Docker Hub login failed'
      - 'Error: HttpError: HTTP request failed'

  - kind: model-hub
    class: infrastructure
    strength: specific
    match:
      - 'HfHubHTTPError|LocalEntryNotFoundError|GatedRepoError|OfflineModeIsEnabled|Cannot access gated repo'
      - 'couldn.t connect to .https://huggingface|CAS service error'
      - '\b(429|50[0234]) (Client|Server) Error|HTTP Error (429|50[0234])|(429|error):? Too Many Requests|rate limit (exceeded|reached)'
      - 'trying to access a gated repo|RepositoryNotFoundError|40[13] (Client Error|Forbidden)|Consistency check failed: file should be of size|We had to rate limit|[(>]SlowDown[)<]|Service Unavailable|Bad Gateway|Gateway Time-?out'
      - 'CondaHTTPError|An error occurred \((50[0234]|RequestTimeout|InternalError)\) when calling|Unable to resolve action'
    unless: &loopback 'localhost|127\.0\.0\.\d|0\.0\.0\.0|\[::1\]'
    remedy: 'A download service refused or failed. Rerun; cache the model on the runner and set a token to stop it recurring.'
    examples:
      - 'huggingface_hub.errors.HfHubHTTPError: 429 Client Error: Too Many Requests for url: https://huggingface.co/api/models/x'
      - 'botocore.exceptions.ClientError: An error occurred (503) when calling the GetObject operation'

  - kind: network
    class: infrastructure
    strength: specific
    match:
      - 'Could not resolve (host|proxy)|Temporary failure (in name resolution|resolving)|Name or service not known|NameResolutionError|getaddrinfo (failed|EAI_AGAIN|ENOTFOUND)'
      - 'HTTPSConnectionPool\(.*(timed out|Max retries exceeded)|urlopen error.*(timed out|unreachable|reset)'
      - 'fatal: (unable to access|early EOF|the remote end hung up)|RPC failed; (curl|HTTP)|curl: \((6|7|18|28|35|52|56|92)\)'
      - 'TLS handshake timeout|CERTIFICATE_VERIFY_FAILED|SSLEOFError|SSL_(read|connect): |Network is unreachable|dial tcp.*(timeout|refused)|\bETIMEDOUT\b|\bECONNRESET\b|socket hang up'
      - 'Failed to (download action|fetch https?:|connect to \S+ port 443)|(Unable|Failed) to (download|upload|create|finalize) ?artifact|Hash Sum mismatch'
      - 'requested URL returned error: (429|5\d\d)|EndpointConnectionError|Connection broken: IncompleteRead'
      - 'error: downloading\b|(download|fetch|clone|pull)(ing)? (of \S+ )?(has )?failed|Failed to (download|clone|fetch)\b|Each download failed|error sending request for url|ContentTooShortError|Could not (fetch URL|connect to \S+:(80|443))'
      - '(Read|Connect)Timeout\w*.*(https:|port=443)|No route to host|Couldn.t connect to server|gnutls_handshake\(\) failed|Could not read from remote repository|unexpected disconnect while reading|Artifact not found|DO NOT MATCH THE HASHES'
      - '(error|exception) (occurred )?(while|when|during) (download|upload|fetch|clon|pull)|(download|upload|clone|checkout|fetch)\w* (has |was )?(timed out|interrupted|incomplete)|incomplete download|HttpClient\.Timeout'
      - 'ConnectTimeout|HTTPSConnection\b.*(timed out|failed|refused)|Connection to [\w-]+(\.[\w-]+)+ timed out|connect to (host )?\S+ port \d+: |\bSSLError|ProxyError|\bi/o timeout'
    unless: *loopback
    remedy: 'The network failed, not the change. Rerun the job.'
    examples:
      - "fatal: unable to access 'https://github.com/ROCm/aiter.git/': Could not resolve host: github.com"
      - 'RuntimeError: An error occurred while downloading the weights'
      - 'urllib3.exceptions.ConnectTimeoutError: Connection to example.org timed out.'

  - kind: broken-download
    class: infrastructure
    strength: specific
    match:
      - 'The (read|handshake) operation timed out|ReadTimeout|Connection (aborted|reset by peer)|RemoteDisconnected|ChunkedEncodingError|IncompleteRead'
    near: 'huggingface_hub/|/pip/|/datasets/|botocore/|/ssl\.py|urlretrieve|download_url'
    unless: *loopback
    remedy: 'A download broke off. Rerun the job; cache the files on the runner to stop it recurring.'
    examples:
      - |
        Traceback (most recent call last):
          File "/venv/site-packages/huggingface_hub/file_download.py", line 3, in http_get
        httpx.ReadTimeout: The read operation timed out

  - kind: runner-setup
    class: infrastructure
    strength: likely
    match:
      - 'Error: .* failed after \d+ attempts|Git clone failed after'
      - 'EACCES: permission denied|File was unable to be removed|detected dubious ownership|Could not get lock /var/lib'
      - 'Stale file handle|Input/output error|Read-only file system|disk I/O error|unable to open database file|database is locked'
      - 'Unable to locate credentials|ExpiredToken|Could not (assume role|load credentials)|Bad credentials|S3 artifacts .* does not exist'
      - 'OOMKilled|oom-kill|killed by (the )?oom.killer|Too many open files'
      - 'Can.t use .tar .*extract archive|_work/_(temp|actions|tool)\S*.*(denied|no such file)|Access to the path \S+ is denied|index\.lock.: File exists|being used by another process|Resource not accessible by integration|AccessDenied|not authorized to perform'
      - 'Cannot allocate memory|DefaultCPUAllocator: (can.t allocate|not enough)|Unable to (checkout|update cache|clean or reset)'
      - 'An error occurred trying to start process|/_diag/\S+ already exists|Could not find a part of the path|The process .*\bgit(\.exe)?. failed with exit code 128|could not read Username for'
      - 'Unexpected EOF in archive|srun: error: Unable to (allocate resources|create step)|job was not started because'
    remedy: "The runner's files, credentials or limits are at fault. Rerun on another runner, and repair this one."
    examples:
      - "Error: 'docker pull rocm/sgl-dev' failed after 6 attempts"
      - 'Error: The process ''/usr/bin/git'' failed with exit code 128'
      - 'srun: error: Unable to allocate resources: Requested node configuration is not available'

  - kind: network-retries
    class: infrastructure
    strength: hint
    match:
      - 'Retrying \(Retry\(total=\d.*after connection broken'
    unless: *loopback
    in_warnings: true
    remedy: 'A download kept failing, and the log shows nothing else. Rerun the job.'
    examples:
      - "WARNING: Retrying (Retry(total=0, connect=None)) after connection broken by 'ReadTimeoutError'"
