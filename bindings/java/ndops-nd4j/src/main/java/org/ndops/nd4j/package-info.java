/**
 * A backend for ND4J, which finds it on the class path. Programs call nothing here: the classes are public only so
 * that ND4J can make them.
 */
package org.ndops.nd4j;
