# Shortcuts over the CMake presets. Each one first installs what it lacks from apt-packages.txt.

PRESET ?= release
CMAKE_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CHECKS ?= ../shared/checks
BENCH ?=
FUZZ ?=
BAZEL ?= bazel
PORTS ?= quick arm conda debian13

KILN = build/$(PRESET)/bin/kiln
LEVEL = build/$(PRESET)/bin/example_level build/$(PRESET)/examples/level/level.kpak
TARBALL = build/$(PRESET)/packages/meshkiln-*.tar.gz
CONFIGURE = cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_FLAGS)
BUILD = cmake --build --preset $(PRESET) --parallel $(JOBS)
FILES = git ls-files --cached --others --exclude-standard --deduplicate

.PHONY: kiln demo test test-sanitize test-threads package test-package windows test-windows test-ports test-bazel fuzz lint format bench interop clean
.NOTPARALLEL:

kiln:
	@tools/install_packages.sh build
	$(CONFIGURE)
	$(BUILD) --target kiln kiln-view single_header

demo: kiln
	@tools/install_packages.sh draw
	$(KILN) convert samples/house/House.obj samples/tank/Tank.fbx samples/robot/Robot.fbx -o build/demo
	$(KILN) convert samples/robot/Wave.fbx --skeleton build/demo/Robot.kmesh -o build/demo
	$(KILN) info build/demo/House.kmesh
	$(KILN) info build/demo/Tank.kmesh
	$(KILN) info build/demo/Robot.kmesh
	$(KILN) info build/demo/Robot@Walk.kclip
	$(KILN) render build/demo/Robot.kmesh --clip build/demo/Wave@Wave.kclip --time 0.8 -o build/demo/Robot.png
	$(BUILD) --target example_level
	$(LEVEL) --script --picture build/demo/level.png >/dev/null
	@echo "Drew build/demo/Robot.png. For a window: $(KILN) view build/demo/Robot.kmesh"
	@echo "Drew build/demo/level.png. To play: $(LEVEL)"

test:
	@tools/install_packages.sh build draw test
	$(CONFIGURE)
	$(BUILD)
	ctest --preset $(PRESET) --parallel $(JOBS)
	@tools/corpus_checks.sh $(KILN) $(CHECKS)

test-sanitize test-threads: test-%:
	@tools/install_packages.sh build draw test fuzz
	cmake --preset $* --log-level=WARNING
	cmake --build --preset $* --parallel $(JOBS)
	ctest --preset $* --parallel $(JOBS)

package:
	@tools/install_packages.sh build package
	$(CONFIGURE)
	$(BUILD) --target distributed
	cpack --config build/$(PRESET)/CPackConfig.cmake

test-package: package
	@tools/install_packages.sh draw test chroot
	tests/package/deb.sh build/$(PRESET)
	JOBS=$(JOBS) tests/package/tarball.sh $(TARBALL)

windows:
	@tools/install_packages.sh build windows
	JOBS=$(JOBS) tools/mingw_dependencies.sh build/mingw
	cmake --preset windows --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset windows --parallel $(JOBS) --target distributed
	cpack --config build/windows/CPackConfig.cmake

test-windows: windows kiln
	@tools/install_packages.sh draw wine chroot
	cmake --build --preset windows --parallel $(JOBS)
	KILN=$(KILN) CHECKS=$(CHECKS) xvfb-run -a /usr/bin/python3 -B -m unittest discover -v -s tests/windows

test-ports: kiln
	for port in $(PORTS); do KILN=$(KILN) JOBS=$(JOBS) tools/ports.sh $$port || exit; done

test-bazel: package
	@tools/install_packages.sh test bazel
	python3 -B tests/bazel/check_bazel.py $(TARBALL) --bazel $(BAZEL)

fuzz:
	@tools/install_packages.sh build draw test fuzz
	$(CONFIGURE)
	$(BUILD)
	cmake --preset fuzz --log-level=WARNING
	cmake --build --preset fuzz --parallel $(JOBS)
	python3 fuzz/fuzz_all.py --jobs $(JOBS) $(FUZZ)

lint:
	@tools/install_packages.sh build lint
	$(FILES) '*.c' '*.cpp' '*.h' '*.hpp' | xargs clang-format --dry-run --Werror
	$(FILES) '*.py' | xargs flake8
	$(FILES) '*.py' ':!tests' | xargs mypy
	$(FILES) '*.sh' .ci/run | xargs shellcheck
	cmake --preset lint --log-level=WARNING
	$(FILES) '*.c' '*.cpp' ':!*_windows.cpp' ':!*examples/d3d11/*' | xargs python3 tools/tidy.py --jobs $(JOBS) build/lint

format:
	@tools/install_packages.sh lint
	$(FILES) '*.c' '*.cpp' '*.h' '*.hpp' | xargs clang-format -i

bench:
	@tools/install_packages.sh build draw bench
	$(CONFIGURE) -DKILN_BENCH=ON
	$(BUILD) --target kiln kiln-view benchmarks
	/usr/bin/python3 -B bench/run.py --programs build/$(PRESET)/bin $(BENCH)

interop: kiln
	@tools/install_packages.sh interop
	@command -v npm >/dev/null || tools/install_packages.sh npm
	python3 tools/interop/check_exports.py $(KILN)

clean:
	rm -rf build
