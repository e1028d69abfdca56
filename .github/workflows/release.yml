# A tag such as v0.1.0 drafts a release with Linux binaries, shell completions and checksums.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        # The oldest runners that are not deprecated. The binaries need their glibc, 2.39, or a later one.
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo install --locked --path . --root "$RUNNER_TEMP/package" --no-track
      - name: Check the version against the tag, and run the demo
        working-directory: ${{ runner.temp }}
        run: |
          test "$(package/bin/signoff-gate --version)" = "signoff-gate ${GITHUB_REF_NAME#v}"
          package/bin/signoff-gate demo
      - name: Pack
        run: |
          name="signoff-gate-$GITHUB_REF_NAME-linux-$(uname -m)"
          mv "$RUNNER_TEMP/package" "$name"
          cp -r LICENSE README.md deploy docs "$name"
          mkdir "$name/completions"
          "$name/bin/signoff-gate" completions bash > "$name/completions/signoff-gate"
          "$name/bin/signoff-gate" completions zsh > "$name/completions/_signoff-gate"
          "$name/bin/signoff-gate" completions fish > "$name/completions/signoff-gate.fish"
          tar -czf "$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.runner }}
          path: signoff-gate-*.tar.gz
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: |
          sha256sum signoff-gate-*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes signoff-gate-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
