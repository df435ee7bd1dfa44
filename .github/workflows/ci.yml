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
        os: [ubuntu-24.04, macos-latest]
        python: ["3.9", "3.x"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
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
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - name: Install the newest git, for tests of features that the runner's may lack
        run: PATH="$RUNNER_TEMP/bin:$PATH" .ci/install git-newest
      - name: Use the oldest git with the oldest Python
        if: runner.os == 'Linux' && matrix.python == '3.9'
        run: |
          PATH="$RUNNER_TEMP/bin:$PATH" .ci/install git-oldest
          echo "$PWD/.tools/git-oldest/bin" >>"$GITHUB_PATH"
      - name: Use the newest git with the newest Python
        if: matrix.python == '3.x'
        run: echo "$PWD/.tools/git-newest/bin" >>"$GITHUB_PATH"
      - run: make test-all
        if: runner.os == 'Linux'
      - name: Test, without the toolchains that come from Debian's packages
        if: runner.os == 'macOS'
        run: make test-all ARGS='-k "not (test_java or test_c.py or test_ruby or test_php)"'

  lint:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - run: make lint map
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: ${{ runner.temp }}/bin/micromamba
      - name: Lint the workflows
        run: |
          PATH="$RUNNER_TEMP/bin:$PATH" .ci/install conda
          .tools/conda/bin/actionlint .github/workflows/*.yml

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
