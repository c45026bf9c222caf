# Plans as many partitions as keep to the budget, runs them side by side, and proves that each test ran once.
# The runners need wavecheck on their PATH; GoogleTest programs need a build step after each checkout.
name: wavecheck

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  ARCH: gfx942
  DEVICE: auto  # hip fails on a runner without a GPU, where auto would emulate

jobs:
  plan:
    runs-on: self-hosted
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
      - id: plan
        run: |
          matrix=$(wavecheck plan --arch "$ARCH" --budget 45m --matrix)
          echo "matrix=$matrix" >> "$GITHUB_OUTPUT"

  test:
    needs: plan
    name: partition ${{ matrix.partition }}
    runs-on: self-hosted
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v5
      # exec lets the signal of a cancelled job reach wavecheck. The results go to a folder that each job finds
      # empty, so that a job which fails early cannot upload those of an earlier one.
      - run: exec wavecheck run --arch "$ARCH" --device "$DEVICE" --partition ${{ matrix.partition }} --out "$RUNNER_TEMP/results"
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.index }}
          path: ${{ runner.temp }}/results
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
      - run: wavecheck report "$RUNNER_TEMP/results"
