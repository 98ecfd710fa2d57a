name: Checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # .ci/run is written for Debian. Ubuntu's Chromium is a snap.
    container:
      image: python:${{ matrix.python }}-trixie
      options: --init --shm-size=1g
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/run
