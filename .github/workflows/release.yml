name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Built on Debian 12, whose programs need no glibc newer than 2.35.
          - { os: ubuntu-latest, container: "rust:bookworm", target: x86_64-unknown-linux-gnu, wheel: --compatibility manylinux_2_35 }
          - { os: ubuntu-24.04-arm, container: "rust:bookworm", target: aarch64-unknown-linux-gnu, wheel: --compatibility manylinux_2_35 }
          # Slower, but static, so one wheel serves musl and older glibc systems alike.
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, wheel: --compatibility manylinux2014 musllinux_1_1 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, wheel: --compatibility manylinux2014 musllinux_1_1 }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-latest, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      CC_aarch64_unknown_linux_musl: musl-gcc
    steps:
      - uses: actions/checkout@v5
      - if: matrix.container
        run: apt-get update && apt-get install -y pipx
      - if: endsWith(matrix.target, 'musl')
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup update stable && rustup default stable && rustup target add "$TARGET"
      - run: pipx run maturin build --profile dist --target "$TARGET" --out dist ${{ matrix.wheel }}
      - run: .ci/archive "target/$TARGET/dist" "$TARGET" dist
      - name: Play sessions through the built hooks
        if: matrix.target != 'x86_64-apple-darwin'
        run: |
          "target/$TARGET/dist/wrapup" demo
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum wrapup* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes wrapup* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
