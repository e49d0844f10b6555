# Completes the Python package in place, for the tests and the benchmark. The root Makefile includes this.

PACKAGE := bindings/python/ndops
PACKAGE_PARTS := $(PACKAGE)/libndops.so $(PACKAGE)/_abi.py $(PACKAGE)/ops.py

.PHONY: python test-package

python: $(PACKAGE_PARTS)

test-package: python $(SIGNATURES) $(TEST_ENV)/ready
	$(TEST_ENV)/bin/pytest -q --numprocesses 2 tests/python

$(PACKAGE)/libndops.so: $(LIBRARY)
	cp --remove-destination $< $@

$(PACKAGE)/_abi.py: include/ndops.h $(GENERATOR)
	$(GENERATE) ctypes $< $@

$(PACKAGE)/ops.py: $(LIBRARY) $(GENERATOR)
	$(GENERATE) python $< $@
