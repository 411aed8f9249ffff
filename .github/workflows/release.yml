name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # The oldest glibc that the Linux builds run on, whatever the runner has. It is VS Code's own minimum.
  GLIBC: "2.28"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: darwin-x64, runner: macos-15, target: x86_64-apple-darwin, cross: true }
          - { platform: win32-x64, runner: windows-2022, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      PROGRAM: cyclens${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
      - name: Build the program
        if: runner.os != 'Linux'
        run: cargo +stable build --locked --release --target "$TARGET"
      - name: Build the program for the oldest glibc
        if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          export PATH="$RUNNER_TEMP/zig/bin:$PATH"
          pip install cargo-zigbuild==0.24.1 ziglang==0.17.1
          cargo +stable zigbuild --locked --release --target "$TARGET.$GLIBC"
          needed=$(objdump -T "target/$TARGET/release/$PROGRAM" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)
          echo "The program needs glibc $needed."
          printf '%s\n' "$needed" "$GLIBC" | sort --check --version-sort
      - name: Check the examples with it
        if: ${{ !matrix.cross }}
        run: '"target/$TARGET/release/$PROGRAM" check examples'
      - name: Pack the program and the extension
        run: |
          mkdir release
          tar -czf "release/cyclens-$PLATFORM.tar.gz" LICENSE README.md -C "target/$TARGET/release" "$PROGRAM"
          npm ci --ignore-scripts
          npm run package -- --server "target/$TARGET/release/$PROGRAM" --target "$PLATFORM" --out "release/cyclens-$PLATFORM.vsix"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: release/*

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
