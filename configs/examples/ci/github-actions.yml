# Gates each pull request on values, checks and cycles. Copy it to .github/workflows/tilegauge.yml.
# It expects workloads under tests/kernels, and the address of the package in the variable TILEGAUGE_DEB_URL.
name: tilegauge

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  kernels:
    runs-on: ubuntu-latest
    # The package is built for Debian 12.
    container: debian:12
    steps:
      - name: Install tilegauge
        env:
          URL: ${{ vars.TILEGAUGE_DEB_URL }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git
          curl --fail --location --output /tmp/tilegauge.deb "$URL"
          apt-get install -y --no-install-recommends /tmp/tilegauge.deb

      - uses: actions/checkout@v4

      # Build your compiler and generate the programs here, if they are not checked in.

      - name: Run the kernels
        run: >
          tilegauge run tests/kernels --timeout 600
          --baseline tests/kernels/baseline.json --max-regression 2%
          --json reports/report.json --junit reports/junit.xml --sarif reports/findings.sarif

      - name: Show findings at their lines
        if: ${{ !cancelled() && hashFiles('reports/findings.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        # A private repository may lack code scanning, and the step above is the gate.
        continue-on-error: true
        with:
          sarif_file: reports/findings.sarif
          category: tilegauge

      - name: Keep the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: tilegauge-reports
          path: reports
