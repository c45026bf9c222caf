# Comparisons that failed. The first rules find them, and their judge reads the numbers and picks
# one of the kinds after them.
version: 1
rules:
  - kind: unjudged-mismatch
    class: unknown
    strength: specific
    match:
      - '(Tensor-likes|Scalars|Arrays|Tensors|Items|Values) are not (close|equal|almost equal)|Not equal to tolerance|Tensors failed to compare'
      - 'Mismatch(ed)?( elements)?: +\d|Greatest absolute difference|Max(imum)? absolute difference'
      - 'checkAllclose.*(failed|catastrophic)|catastrophic error: max abs'
      - 'assert (False|tensor\(False)'
      - 'The difference between .* which exceeds|Difference at \d+: .*expected|Expected equality of these values'
      - '\d != -?\d\S* within \S+ (places|delta)|Obtained: +-?[\dn]|assert -?[\d.e+-]+ == -?[\d.e+-]+ (±|\+-)'
      - 'max(imum)?[ _](abs(olute)?[ _])?(diff(erence)?|err(or)?|delta)\b.*(exceed|>|tolerance|too (large|high)|threshold|fail)'
      - '(mismatch|not match|failed|Error|differ\w*|diverge\w*)\b.*max(imum)?[ _](abs(olute)?[ _])?(diff|err|delta)'
      - 'RMSE \(res-fp64\)|\d+ errors, [\d.]+% wrong values|\] (NMSE|ERR) = |AssertionError: False is not true'
      - 'Mismatch at (index )?\S+: |\d not close to -?\d|^Max (abs )?(diff|err(or)?): +[\dni]|Number of mismatched elements|Not equal to tolerance|(values?|results?|outputs?|tensors?) (differ|mismatch|(do|does) not match)'
      - 'expected:? +-?\d+\.\d\S*,? +(but )?(got|actual|was):? +-?[\dn]|(got|actual):? +-?\d+\.\d\S*,? +(but )?expected:? +-?[\dn]'
      - '(^|(Convolution|Pooling|Softmax|Norm) (\w+ )?)FAILED: \d\.\d\S*( > \S+)?$|(results|outputs) are not the same|(output|result)s? diverges? from'
    judge: mismatch
    remedy: >-
      A comparison failed without saying by how much. Use torch.testing.assert_close, which prints the
      share and size of the error, or save both tensors for `wavecheck compare`.
    examples:
      - 'AssertionError: Tensor-likes are not close!'
      - 'FAILED: the fused output diverges from the unfused path'

  - kind: missed-bound
    class: unknown
    strength: specific
    match:
      - '[\dn]\)? not (greater|less) than|assert \S*[\dnf]\S*( device=\S+| dtype=\S+)* [<>]=? \S*\d'
      - 'Expected: \(.*\) [<>]=? \(.*\), actual: '
      - '\d\S* ([mu]?s |seconds )?(is |was )?(below|above|under|exceeds?|exceeded|lower than|higher than|less than|greater than|slower than|[<>]=?) (the )?(\w+ )?(threshold|baseline|minimum|maximum|limit|target|floor|tolerance|expected|bound|required|budget)'
      - '(AssertionError|Failed|FAIL\w*|Error)\b.*(accuracy|score|latency|throughput|ttft|tpot|speed|similarity|perplexity|gsm8k|mmlu|measured|tok/s|tokens/s|ssim|psnr|rouge|bandwidth|too slow|took \d).*\d'
      - '\bFAIL\w* \((minimum|threshold|floor|limit)'
      - '\b(FAIL\w*|regress\w+)\b.*(baseline|floor|threshold|budget)\W+\d|AssertionError: .*(diff|err|ratio|cos|sim|kl|ppl|loss|time|speedup)\w*\W+[\d.]+.* [<>]=? ?\w*\W*\d'
    judge: bound
    remedy: 'A value missed its bound, and the log does not say what it measures. Name the metric in the assertion.'
    examples:
      - 'AssertionError: 12.5 not less than 3.5'

  - kind: non-finite
    class: wrong-result
    strength: specific
    match:
      - '(contains?|has|have|found|detected|produced?s?|returned|got|encountered) (either )?.?(nans?|inf|non-finite)\b'
      - '\b(nans?|non-finite)( values?| or infs?|/infs?)? (was |were |is |are )?(detected|found|encountered|in (the )?(output|logits|result|hidden|loss|grad))'
      - '\b(loss|logits?|output|result|grad_norm|perplexity|ppl|failed)\W{1,4}(is |became )?-?nan\b|nan location mismatch'
      - 'Out of range float values are not JSON compliant|cannot convert float NaN|assert not (tensor\(True|torch\.isnan)'
      - 'nans? (found|detected|encountered|values? in)|assert .*(isfinite|isnan|isinf)|(tensor|output|logits|gradients?|loss)\w* (is|are|was|became|had) (all )?(nan|not finite)|(Tensor|Found) had (NaN|Inf) values|invalid multinomial distribution'
      - ' \[non-finite\]$'
      - 'all NaNs|(became|is|was) (infinite or NaN|non-finite)|grad norm: nan|Unexpected result nan'
    unless: '\b(no|0|false) (nan|inf)|(nans?|inf)[\s:=?]+(false|0\b|no\b)'
    remedy: >-
      The result holds NaN or Inf. Find the first layer that produces one: masks, empty rows and FP8
      scales are the usual sources. No tolerance can excuse it.
    examples:
      - 'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0'
      - 'Step: 100 Loss: nan Accuracy: 0.465'
      - 'FloatingPointError: Loss became infinite or NaN at iteration=3!'

  - kind: large-mismatch
    class: wrong-result
    strength: likely
    match:
      - 'Results mismatch between different GEMM algorithms|Incorrect results!|(garbage|gibberish|garbled|corrupted) (output|text|tokens)|output is (garbage|gibberish|all zeros)'
      - '(verification|validation|correctness( check| test)?) (has )?failed\W*$|(wrong|incorrect) (results?|outputs?|values?)\b|Out of bounds values ?: [1-9]|#wrong\W+[1-9]'
      - 'Jacobian mismatch for output'
    unless: 'values? (for|of) (the )?(option|argument|parameter|flag|key|field)|mlir|host key|signature|certificate'
    remedy: >-
      The values are far off, which rounding does not explain. Fix the kernel or its inputs, and leave the
      tolerance alone; `wavecheck check` shows where the error lies.
    examples:
      - |
        Mismatched elements: 288 / 592 (48.6%)
        Greatest absolute difference: 4.52 at index (1, 3, 30) (up to 1e-05 allowed)
      - 'Backward Convolution Weights Failed: 0.993599'
      - 'E   AssertionError: assert 3.92578125 <= (2 * 0.001953125)'
      - 'GradcheckError: Jacobian mismatch for output 0 with respect to input 0'

  - kind: small-mismatch
    class: numeric-drift
    remedy: >-
      The error is of the size of rounding or of another order of summation. Give this test, on this
      arch, the smallest tolerance that passes, and keep CUDA's as it is.
    examples:
      - |
        Mismatched elements: 1 / 40960 (0.0%)
        Greatest absolute difference: 0.0078125 at index (17739, 1) (up to 0.003 allowed)
      - 'Backward Convolution Data Failed: 1.0084e-06 > 1e-06'
      - 'AssertionError: cos_diff=1.3e-05 >= 1e-05'
      - 'AssertionError: relative error 0.0132 exceeds tolerance 0.01'

  - kind: not-bit-identical
    class: numeric-drift
    strength: likely
    match:
      - 'not bit(wise|-for-bit)?[- ](identical|exact|equal)|bitwise (mismatch|differ)'
    remedy: >-
      The test demands equal bits, which ROCm does not promise: fused multiply-adds round differently. The
      log does not give the error's size, so confirm that assert_close passes with the dtype's defaults.
    guard: 'torch.testing.assert_close(actual, expected)  # on ROCm; keep torch.equal on CUDA'
    examples:
      - |
        >       assert torch.equal(out, torch.addcmul(residual, x, gate))
        E       assert False

  - kind: accuracy-gate
    class: numeric-drift
    strength: likely
    match:
      - 'Consistency check failed for'
    remedy: >-
      The score is just under its floor. Repeat the run: if the floor lies within the run-to-run noise,
      set it from those runs.
    waiver: flaky
    examples:
      - |
        Traceback (most recent call last):
          File "test_eval.py", line 151, in test_gsm8k
            self.assertGreater(metrics["accuracy"], 0.92)
        AssertionError: 0.912 not greater than 0.92
      - 'AssertionError: SSIM below threshold for the image: got 0.964463, expected >= 0.970000.'

  - kind: accuracy-collapse
    class: wrong-result
    strength: likely
    match:
      - '\|\s*(exact_match|acc|acc_norm)\s*\||^(Accuracy|Score): +[01]\.\d'
      - '^(E +)?AssertionError: .*\b(accuracy|score)\W{1,3}0\.\d+$'
    judge: score
    remedy: >-
      The score collapsed, so the model computes something else. Bisect the back ends (aiter on and off)
      and the commits; do not lower the floor.
    examples:
      - 'AssertionError: gsm8k accuracy 0.02 is below the threshold 0.9'
      - 'Accuracy: 0.000'
      - 'AssertionError: offloaded model accuracy 0.02'

  - kind: speed-gate
    class: perf-regression
    strength: specific
    match:
      - 'Validation failed for .[^'']*(latency|stage|step|e2e|denoise)|perf(ormance)? (regression|degradation)( detected|:| of| in)'
      - '(latency|throughput|performance) (check |test |validation )?(failed|regressed|dropped|too (high|low))'
      - '(\d%|\dx) (slower|regression|slowdown)|slower than (the )?(baseline|expected|reference)|(benchmark|perf\w*) regress(ed|ion)\b.*\d'
      - 'Performance has regressed|failed \w+RegressionCheck'
    unless: '\bno perf'
    remedy: >-
      A speed bound was missed. Rerun on an idle runner; if it holds, bisect the commits and the pins of
      aiter and Triton.
    examples:
      - |
        Traceback (most recent call last):
          File "test_scoring.py", line 709, in test_batch_sizes
            self.assertLess(stats["latency_ms"], bound)
        AssertionError: 70.74 not less than 70
      - "AssertionError: Validation failed for 'E2E Latency'."
      - 'benchmark[decode] (0001) - Field ''min'' has failed PercentageRegressionCheck: 17.6 > 15.0'
      - "AssertionError('Observed throughput 1586663.98 too low, expected: 52428800')"
      - 'AssertionError: Too slow: 12.1s > 10s'
      - 'AssertionError: step time 412.0 ms exceeds the budget of 400 ms'
