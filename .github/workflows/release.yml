# Builds binaries and wheels. For a tag such as v0.1.0 it attaches them to a draft release.
name: release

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
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build and try the binary
        run: |
          rustup update stable --no-self-update
          cargo +stable install --locked --path crates/cheeger-cli --root "$RUNNER_TEMP/cheeger" --target-dir "$RUNNER_TEMP/target"
          "$RUNNER_TEMP/cheeger/bin/cheeger" bisect examples/rooms.csv --plot "$RUNNER_TEMP/rooms.png"
      - name: Pack it with its manual pages and completions
        run: |
          name="cheeger-$TARGET"
          mkdir -p dist "$name/completions"
          cp "$RUNNER_TEMP"/cheeger/bin/* README.md LICENSE-* "$name"
          "$name/cheeger" man "$name/man"
          for shell in bash zsh fish powershell; do
            "$name/cheeger" completions "$shell" > "$name/completions/cheeger.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$name.zip" "$name"
          else
            tar czf "dist/$name.tar.gz" "$name"
          fi
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out wheels --interpreter ${{ runner.os == 'Linux' && 'python3.12' || 'python' }}
      - name: Try the wheel
        run: |
          python -m pip install wheels/*.whl
          python -I -c "import cheeger; print(cheeger.bisect('examples/rooms.csv').cut)"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Attach everything to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          (cd dist && sha256sum -- *) > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/* SHA256SUMS
