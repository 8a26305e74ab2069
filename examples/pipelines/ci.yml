name: data
on: pull_request
jobs:
  data:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: pipx install wheels/assay_dq-*.whl
      - run: assay test shop
      - run: assay check shop --no-history --format junit > assay.xml
      - if: always()
        uses: actions/upload-artifact@v4
        with: {name: data-quality, path: assay.xml}
