"""Times ND4J and Deeplearning4j on ndops beside the stock backend: `python -m benches.java`."""
