name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_TERM_COLOR: always

jobs:
  ci:
    name: ${{ matrix.task }} (${{ matrix.system }})
    strategy:
      fail-fast: false
      matrix:
        task: [test, package]
        system: [linux, macos, windows]
        include:
          # Debian 12 has the Mesa that drew the golden pictures.
          - system: linux
            runner: ubuntu-latest
            image: rust:1.95.0-bookworm
          - system: macos
            runner: macos-latest
          - system: windows
            runner: windows-latest
    runs-on: ${{ matrix.runner }}
    # With no image, the job runs on the runner itself.
    container:
      image: ${{ matrix.image }}
      # Some tests make namespaces of their own.
      options: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --cap-add SYS_ADMIN
    timeout-minutes: 90
    steps:
      - name: Keep the scripts' line endings
        if: matrix.system == 'windows'
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update

      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.task }}
          cache-on-failure: true

      # The bake installs Blender's module with it.
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false

      # It fetches the glibc that the Linux packages are built against.
      - uses: mamba-org/setup-micromamba@v2
        if: matrix.task == 'package' && matrix.system == 'linux'
        with:
          init-shell: none

      - name: Run every check and test
        if: matrix.task == 'test' && matrix.system == 'linux'
        run: tools/test

      # The Python tests need Xvfb and xdotool.
      - name: Run the Rust checks and tests
        if: matrix.task == 'test' && matrix.system != 'linux'
        run: |
          cargo fmt --all --check
          cargo clippy --locked --workspace --all-targets -- -D warnings
          cargo test --locked --workspace --no-fail-fast

      - name: Package
        if: matrix.task == 'package'
        run: tools/package

      - name: Try the packages outside the checkout
        if: matrix.task == 'package'
        env:
          SYSTEM: ${{ matrix.system }}
        run: |
          dist=$PWD/target/dist
          cd "$(mktemp -d)"
          if [[ $SYSTEM == windows ]]; then
            unzip -q "$dist"/hulken-[0-9]*.zip
          else
            tar -xzf "$dist"/hulken-[0-9]*.tar.gz
          fi
          mv hulken-* programs
          PATH=$PWD/programs:$PATH

          bake verify programs/baked
          hulken-server --baked programs/baked --bind 127.0.0.1 --port 0 --ticks 60
          hulken --version
          hulken-bots --version

          bake new "a game"
          cd "a game"
          bake
          hulken-server --bind 127.0.0.1 --port 0 --ticks 60
          if [[ $SYSTEM == linux ]]; then
            hulken --screenshot first.png --size 320x200
          fi

          uv run --no-project --python 3.13 --with "$dist"/*.whl python -c 'import hulken_bake'

      - uses: actions/upload-artifact@v6
        if: matrix.task == 'package'
        with:
          name: hulken-${{ matrix.system }}
          path: target/dist/
          if-no-files-found: error
          compression-level: 0

  # `tools/test` checks the rest of what version 1 offered.
  compat:
    runs-on: ubuntu-latest
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          # The crates are compared with the release's commit.
          fetch-depth: 0
          persist-credentials: false

      - name: Trust the checkout, which the container's user does not own
        run: git config --global --add safe.directory "$PWD"

      - uses: Swatinem/rust-cache@v2
        with:
          cache-directories: ~/.cache/hulken
          cache-on-failure: true

      - name: Compare the crates with version 1's
        run: tools/compat crates

  cross:
    runs-on: ubuntu-latest
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Type-check for Windows and macOS, and run the pinned hashes on aarch64
        run: tools/cross
