# Visual Studio and macOS. This workflow has never run: the project has neither system. Expect to mend it.
name: ports

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  msvc:
    runs-on: windows-2022
    defaults:
      run:
        shell: bash
    env:
      VCPKG_ROOT: ${{ github.workspace }}/build/vcpkg
      VCPKG_DEFAULT_BINARY_CACHE: ${{ github.workspace }}/build/vcpkg-cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: build/vcpkg-cache
          key: vcpkg-${{ hashFiles('vcpkg.json') }}
      - name: Get vcpkg at the manifest's baseline
        run: |
          mkdir -p build/vcpkg-cache
          git clone https://github.com/microsoft/vcpkg build/vcpkg
          git -C build/vcpkg checkout "$(jq -j '."builtin-baseline"' vcpkg.json)"
          build/vcpkg/bootstrap-vcpkg.bat -disableMetrics
      - run: cmake --preset msvc -DKILN_TESTS=ON -DVCPKG_MANIFEST_FEATURES=tests
      - run: cmake --build --preset msvc
      - run: ctest --test-dir build/msvc --build-config Release --output-on-failure --no-tests=error
      - run: build/msvc/bin/Release/kiln convert samples/house/House.obj samples/robot/Robot.fbx -o build/demo --textures dds

  macos:
    runs-on: macos-26
    steps:
      - uses: actions/checkout@v4
      - name: Get vcpkg at the manifest's baseline
        run: |
          git clone https://github.com/microsoft/vcpkg build/vcpkg
          git -C build/vcpkg checkout "$(jq -j '."builtin-baseline"' vcpkg.json)"
          build/vcpkg/bootstrap-vcpkg.sh -disableMetrics
      - run: cmake --preset macos -DKILN_TESTS=ON -DVCPKG_MANIFEST_FEATURES=tests
        env:
          VCPKG_ROOT: ${{ github.workspace }}/build/vcpkg
      - run: cmake --build --preset macos
      - run: ctest --test-dir build/macos --output-on-failure --no-tests=error
      - run: build/macos/bin/kiln convert samples/house/House.obj samples/robot/Robot.fbx -o build/demo --textures dds
