version: 1
tests:
  - {kind: launch, path: "launches/*/launch.yaml", suite: kernels}
  - {kind: pytest, path: "test/unit/test_*.py", suite: unit, est_time: 30, batch: true}
  - {kind: command, name: smoke, command: "true", suite: smoke}
