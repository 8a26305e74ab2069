# A tag such as v1.2.0 makes a draft release with a binary and a wheel for each platform.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  # The studio and the notices are the same everywhere, and the wheels' container has no Node.js.
  common:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: {node-version: 22}
      - run: npm ci --omit=dev && npm run build
        working-directory: studio
      - run: |
          python3 -m venv "$RUNNER_TEMP/tools"
          "$RUNNER_TEMP/tools/bin/pip" install -r .ci/requirements.txt
          "$RUNNER_TEMP/tools/bin/python" scripts/licences.py LICENSE-THIRD-PARTY
      - uses: actions/upload-artifact@v4
        with:
          name: common
          path: |
            studio/dist
            LICENSE-THIRD-PARTY

  build:
    needs: common
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-22.04, platform: linux-x86_64}
          - {os: ubuntu-22.04-arm, platform: linux-aarch64}
          - {os: macos-latest, platform: macos-aarch64}
    runs-on: ${{ matrix.os }}
    env:
      # From crates/assay-server, so that it holds in the container too.
      ASSAY_STUDIO_DIST: ../../studio/dist
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: {name: common}
      - uses: actions/setup-python@v6
        with: {python-version: "3.10"}
      - name: Build the binary
        run: |
          rustup update stable
          cargo build --release --locked --bin assay
          mkdir dist
          tar -czf "dist/assay-${{ matrix.platform }}.tar.gz" LICENSE LICENSE-THIRD-PARTY -C target/release assay
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist --target-dir target/wheel
          manylinux: "2_28"
          docker-options: -e ASSAY_STUDIO_DIST
      - name: Try both
        run: |
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$(target/release/assay --version)" = "assay ${GITHUB_REF_NAME#v}" ]
          target/release/assay check examples/shop
          pip install dist/*.whl
          python -c 'import assay; assay.check("examples/shop").raise_if_blocked()'
      - uses: actions/upload-artifact@v4
        with: {name: "release-${{ matrix.platform }}", path: dist}

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: {pattern: release-*, merge-multiple: true}
      - run: |
          sha256sum -- * > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
