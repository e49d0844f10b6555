# Everything that is built or fetched goes under build/ or a target/ folder.

PYTHON ?= python3
LIBRARY := target/release/libndops.so
SIGNATURES := build/python/ndops_abi.py
CPP_OPS := build/include/ndops/ops.hpp
NOTICES := build/NOTICES
TEST_ENV := build/venv
BENCH_ENV := build/bench-venv
LIBND4J := build/libnd4j
DIST := build/dist
GENERATOR := $(wildcard bindings/generator/*.py)
GENERATE := PYTHONPATH=bindings $(PYTHON) -m generator
C_WARNINGS := -Wall -Wextra -Werror -pedantic

# `make install` puts the library in $(DESTDIR)$(PREFIX)/$(LIBDIR).
PREFIX ?= /usr/local
LIBDIR ?= lib
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)

.PHONY: library install run test test-rust test-cpp test-python lint accuracy oracle cases clean
.PHONY: bench bench-c bench-java bench-python bench-graphs test-models test-aarch64
.PHONY: dist surface test-release reference cpp-suites memcheck memcheck-short memcheck-long

library:
	cargo build --release

$(LIBRARY) include/ndops.h: library

install: $(LIBRARY) $(CPP_OPS)
	sh bindings/install/install.sh '$(DESTDIR)' '$(PREFIX)' '$(LIBDIR)' $(VERSION) $(LIBRARY) $(CPP_OPS)

dist: $(LIBRARY) $(CPP_OPS) $(NOTICES) java $(TEST_ENV)/ready
	rm -rf $(DIST)
	mkdir -p $(DIST)
	sh bindings/install/archive.sh $(DIST) $(VERSION) $(LIBRARY) $(CPP_OPS) $(NOTICES)
	$(TEST_ENV)/bin/pip wheel --quiet --no-deps --wheel-dir $(DIST) .
	cp $(foreach name,ndops ndops-nd4j,build/maven/org/ndops/$(name)/$(VERSION)/$(name)-$(VERSION).jar) $(DIST)
	cd build/maven && tar --owner=0 --group=0 -czf '$(abspath $(DIST))/ndops-$(VERSION)-maven.tar.gz' \
		org/ndops/*/$(VERSION)/*.pom org/ndops/*/$(VERSION)/*.jar

# Adds what is newly public to surface/*.txt.
surface: python java $(SIGNATURES) $(TEST_ENV)/ready
	PYTHONPATH=tests:bindings/python $(TEST_ENV)/bin/python -m surface

run: build/digits
	build/digits examples/data/digits.csv

build/digits: $(filter-out examples/run_onnx.c,$(wildcard examples/*.[ch]))
build/run_onnx: examples/run_onnx.c
build/digits build/run_onnx: include/ndops.h $(LIBRARY)
	@mkdir -p build
	$(CC) -std=c11 -O2 $(C_WARNINGS) -Iinclude $(filter %.c,$^) -o $@ \
		-Ltarget/release -lndops -lm '-Wl,-rpath,$$ORIGIN/../target/release'

test: test-rust test-cpp test-python test-package test-java test-release run

test-rust:
	cargo test

cpp-suites: $(LIBRARY) $(TEST_ENV)/ready
	$(TEST_ENV)/bin/cmake -S tests_cpp -B build/tests_cpp
	$(TEST_ENV)/bin/cmake --build build/tests_cpp --parallel 2

test-cpp: cpp-suites
	$(TEST_ENV)/bin/ctest --test-dir build/tests_cpp --output-on-failure

# The pool's threads and the tables that last as long as the process count as "possibly lost" or reachable.
# Valgrind runs one thread at a time, and without fair turns a spinning one starves the rest.
VALGRIND := valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full \
	--show-leak-kinds=definite,indirect --errors-for-leak-kinds=definite,indirect
SUITE := build/tests_cpp/ndops_tests --gtest_brief=1

# Left out: ndops_allocation_tests, which replaces malloc as Valgrind must, and LargeArray, which takes gigabytes.
memcheck: cpp-suites
	$(MAKE) --jobs=2 memcheck-short memcheck-long

memcheck-short:
	$(VALGRIND) $(SUITE) '--gtest_filter=-LargeArray.*:Accuracy.*:Threads.*:Fork.*'
	$(VALGRIND) build/tests_cpp/ndops_registration_tests --gtest_brief=1

# Valgrind emulates fused multiply-adds very slowly, so these run without them. A forked child loses what the parent's
# other threads held, so leaks mean nothing there.
memcheck-long:
	NDOPS_CPU=baseline $(VALGRIND) $(SUITE) '--gtest_filter=Accuracy.*:Threads.*'
	NDOPS_CPU=baseline $(VALGRIND) --leak-check=no $(SUITE) '--gtest_filter=Fork.*'

test-python: $(SIGNATURES) build/run_onnx $(TEST_ENV)/ready
	$(TEST_ENV)/bin/pytest -q --numprocesses 2

test-release: dist python $(SIGNATURES)
	$(TEST_ENV)/bin/pytest -q --numprocesses 2 tests/release

lint: python $(TEST_ENV)/ready
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --all-targets -- -D warnings
	CUSTOM_LIBFUZZER_PATH=./unused cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	$(TEST_ENV)/bin/ruff check
	$(TEST_ENV)/bin/ruff format --check
	$(TEST_ENV)/bin/mypy
	$(CC) -std=c11 $(C_WARNINGS) -Iinclude -fsyntax-only examples/*.c benches/*.c

reference: $(LIBRARY)
	$(GENERATE) reference $(LIBRARY) docs/ops.md
	$(GENERATE) onnx $(LIBRARY) docs/graphs.md

# Every float32 value, where `make test` takes a sample.
accuracy: $(SIGNATURES) $(TEST_ENV)/ready
	PYTHONPATH=tests $(TEST_ENV)/bin/python tests/accuracy.py $(LIBRARY) --stride 1

oracle: $(SIGNATURES) $(TEST_ENV)/ready $(LIBND4J)/libnd4jcpu.so
	LIBND4J_DIR=$(LIBND4J) $(TEST_ENV)/bin/pytest -q tests/oracle

# AARCH64_PYTHON runs an AArch64 Python that has NumPy, SciPy and ml_dtypes, for instance under qemu-aarch64.
test-aarch64: $(SIGNATURES)
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
		cargo build --release --target aarch64-unknown-linux-gnu
	set -e; for script in guard_pages accuracy; do \
		$(AARCH64_PYTHON) tests/$$script.py target/aarch64-unknown-linux-gnu/release/libndops.so; \
	done

test-models: python java build/run_onnx $(BENCH_ENV)/ready
	$(BENCH_ENV)/bin/python -m pytest -q tests/models

# CASES is a folder with run_cases.py and libnd4j/*.jsonl.
cases: python $(TEST_ENV)/ready
	$(TEST_ENV)/bin/python $(CASES)/run_cases.py $(LIBRARY) $(CASES)/libnd4j --verbose --skip tests/skipped_cases.txt
	NDOPS_FALLBACK=allow PYTHONPATH=bindings/python $(TEST_ENV)/bin/python $(CASES)/run_numpy_workloads.py ndops

# BENCH passes options, as in `make bench-c BENCH="--quick --only gemm"`.
BENCH ?= --write
bench:
	$(MAKE) bench-c
	$(MAKE) bench-java
	$(MAKE) bench-python
	$(MAKE) bench-graphs

bench-c: $(SIGNATURES) $(BENCH_ENV)/ready $(LIBND4J)/libnd4jcpu.so
	$(BENCH_ENV)/bin/python -m benches --library $(LIBRARY) --libnd4j $(LIBND4J) $(if $(filter --write,$(BENCH)),--odd --avx2) $(BENCH)

bench-java: java $(BENCH_ENV)/ready
	PYTHONPATH=tests $(BENCH_ENV)/bin/python -m benches.java $(BENCH)

bench-python: python $(BENCH_ENV)/ready
	$(BENCH_ENV)/bin/python -m benches.python $(BENCH)

bench-graphs: python $(BENCH_ENV)/ready
	$(BENCH_ENV)/bin/python -m benches.graphs $(BENCH)

clean:
	rm -rf build target bindings/java/*/target $(PACKAGE_PARTS)

include bindings/java/java.mk
include bindings/python/python.mk
include fuzz/fuzz.mk

$(SIGNATURES): include/ndops.h $(GENERATOR)
	$(GENERATE) ctypes include/ndops.h $@

$(NOTICES): Cargo.lock $(GENERATOR)
	$(GENERATE) notices Cargo.toml $@

$(CPP_OPS): $(LIBRARY) $(GENERATOR)
	$(GENERATE) cpp $(LIBRARY) $@

$(TEST_ENV)/ready: tests/requirements.txt
$(BENCH_ENV)/ready: benches/requirements.txt
$(TEST_ENV)/ready $(BENCH_ENV)/ready:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $^
	touch $@

$(LIBND4J)/libnd4jcpu.so:
	$(PYTHON) tests/oracle/fetch.py $(LIBND4J)
