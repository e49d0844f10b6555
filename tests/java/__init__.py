"""ND4J and Deeplearning4j programs, on the stock backend and on ndops. `make test-java` builds the jars first."""
