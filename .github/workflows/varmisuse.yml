# Runs this repository's own action on its source. In your project, write `uses: OWNER/varmisuse@REF`.
name: varmisuse
on: pull_request
permissions:
  contents: read
jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: ./
        with:
          paths: varmisuse
          changed-since: origin/${{ github.base_ref }}
