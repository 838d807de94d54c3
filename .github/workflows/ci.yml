name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  matrix:
    name: CUDA ${{ matrix.cuda }}
    runs-on: ubuntu-22.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        cuda: ["12.0", "12.4", "12.8", "12.9", "13.0", "13.2", "13.5"]
    steps:
      - uses: actions/checkout@v4
      - run: ./dev matrix --cuda ${{ matrix.cuda }}

  repeats:
    runs-on: ubuntu-22.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: ./dev matrix --repeats

  full:
    runs-on: ubuntu-22.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - run: ./dev full
