# The Java modules' native code and generated sources, and the targets that run Maven. The root Makefile includes this.

JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))
export JAVA_HOME

MAVEN := mvn --batch-mode -Dorg.slf4j.simpleLogger.defaultLogLevel=warn --file bindings/java
# What tests fetch and install stays out of the user's own repository.
OWN_REPOSITORY := -Dmaven.repo.local=$(abspath build/maven)

JAVA_GENERATED := build/java/generated
# The folder is named as Java names the platform.
JAVA_NATIVE := $(JAVA_GENERATED)/ndops/resources/org/ndops/native/Linux-$(subst x86_64,amd64,$(shell uname -m))
JAVA_ABI := $(JAVA_GENERATED)/ndops/java/org/ndops/Abi.java
JAVA_OPS := $(JAVA_GENERATED)/ndops/java/org/ndops/Ops.java
JAVA_FORWARDERS := $(JAVA_GENERATED)/ndops-nd4j/java/org/ndops/nd4j/ForwardingNativeOps.java
JNI_FORWARDERS := $(JAVA_GENERATED)/forwarders.c
JAVA_INPUTS := $(JAVA_ABI) $(JAVA_OPS) $(JAVA_FORWARDERS) $(JAVA_NATIVE)/libndops_jni.so $(JAVA_NATIVE)/NOTICES
JAVA_SOURCES := $(shell find bindings/java/pom.xml bindings/java/ndops*/pom.xml bindings/java/ndops*/src/main) LICENSE
JAVA_BUILT := build/java/built

.PHONY: java install-java test-java test-spark

java: $(JAVA_BUILT)

$(JAVA_BUILT): $(JAVA_INPUTS) $(JAVA_SOURCES)
	$(MAVEN) $(OWN_REPOSITORY) install -DskipTests
	touch $@

install-java: $(JAVA_INPUTS)
	$(MAVEN) install -DskipTests

test-java: $(JAVA_INPUTS) $(SIGNATURES) $(TEST_ENV)/ready
	$(MAVEN) $(OWN_REPOSITORY) install
	touch $(JAVA_BUILT)
	$(TEST_ENV)/bin/pytest -q tests/java --ignore tests/java/test_spark.py

test-spark: java $(TEST_ENV)/ready
	$(TEST_ENV)/bin/pytest -q tests/java/test_spark.py

$(JAVA_ABI): include/ndops.h $(GENERATOR)
	$(GENERATE) jni-java $< $@

$(JNI_FORWARDERS): include/ndops.h $(GENERATOR)
	$(GENERATE) jni-c $< $@

$(JAVA_FORWARDERS): include/ndops.h $(GENERATOR)
	$(GENERATE) nd4j $< $@

$(JAVA_OPS): $(LIBRARY) $(GENERATOR)
	$(GENERATE) java $< $@

$(JAVA_NATIVE)/libndops.so.0: $(LIBRARY)
	@mkdir -p $(@D)
	cp $< $@

$(JAVA_NATIVE)/NOTICES: $(NOTICES)
	install -D -m 644 $< $@

# Binding at load time turns a missing symbol into an exception, where a later lookup would end the process.
$(JAVA_NATIVE)/libndops_jni.so: $(JNI_FORWARDERS) $(wildcard bindings/java/jni/*) $(JAVA_NATIVE)/libndops.so.0
	$(CC) -std=c11 -O2 -Wall -Wextra -Werror -shared -fPIC -fno-plt -fvisibility=hidden \
		-Iinclude -Ibindings/java/jni -I$(JAVA_HOME)/include -I$(JAVA_HOME)/include/linux \
		$(filter-out %.h,$^) -o $@ -Wl,-z,now '-Wl,-rpath,$$ORIGIN'
