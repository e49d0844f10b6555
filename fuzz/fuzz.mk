# Runs each fuzz target in turn. It needs nightly Rust and cargo-fuzz. The root Makefile includes this.

FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 300
# A large allocation fails, which the library must survive.
FUZZ_SETTINGS := NDOPS_NUM_THREADS=1 \
	ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64:detect_stack_use_after_return=0

.PHONY: fuzz

# With half a million edges, the default schedule and counters take most of the time.
fuzz: $(SIGNATURES) $(TEST_ENV)/ready
	PYTHONPATH=tests $(TEST_ENV)/bin/python fuzz/seeds.py $(LIBRARY) build/fuzz
	set -e; for target in $(FUZZ_TARGETS); do \
		$(FUZZ_SETTINGS) cargo +nightly fuzz run --codegen-units 16 $$target build/fuzz/$$target -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=60 -entropic=0 -use_counters=0 \
			-malloc_limit_mb=1000000000 -close_fd_mask=1; \
	done
