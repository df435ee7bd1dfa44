name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-14]
        python: ["3.9", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-go@v5
        with:
          go-version: "1.24"
          cache: false
      - name: Install system tools, and allow the namespaces that isolate the host tests
        if: runner.os == 'Linux'
        run: |
          .ci/install system
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install system tools
        if: runner.os == 'macOS'
        run: brew install tmux
      - run: make test

  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - run: make lint

  versions:
    name: A changed plugin has a new version
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: python3 .ci/versions.py "$BASE"
        # A branch's first push has nothing before it.
        if: ${{ !github.event.created }}
        env:
          BASE: ${{ github.event.pull_request.base.sha || github.event.before }}
