name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.step }}
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --init
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        step: [sanitize, cassert, 14, 15, 16, 17, 18, lint, packages, fuzz, arm, minio]
    steps:
      - name: Install git
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git
          git config --system --add safe.directory '*'
      - uses: actions/checkout@v4
      # For MinIO and the other PostgreSQL versions, which pg_upgrade's test needs too.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run ${{ matrix.step }}
