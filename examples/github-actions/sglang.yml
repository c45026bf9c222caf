# One of SGLang's AMD jobs with wavecheck in the place of run_suite.py, and a job that proves the partitions
# complete. It expects the tarball unpacked at /opt/wavecheck, on the runner and in the container.
name: stage-b-test-1-gpu-small-amd

on:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        part: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
    steps:
      - uses: actions/checkout@v5
      - run: bash scripts/ci/amd/amd_ci_start_container.sh
      - run: bash scripts/ci/amd/amd_ci_install_dependency.sh
      - run: docker cp /opt/wavecheck ci_sglang:/opt/wavecheck
      - timeout-minutes: 75
        run: >-
          bash scripts/ci/amd/amd_ci_exec.sh /opt/wavecheck/bin/wavecheck run-suite
          --hw amd --suite stage-b-test-1-gpu-small-amd --timeout-per-file 2400
          --auto-partition-id ${{ matrix.part }} --auto-partition-size ${{ strategy.job-total }}
          --out /sglang-checkout/wavecheck-results
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.part }}
          path: wavecheck-results
          overwrite: true

  report:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: self-hosted
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: results-*
          path: ${{ runner.temp }}/results
      - run: /opt/wavecheck/bin/wavecheck report "$RUNNER_TEMP/results"
