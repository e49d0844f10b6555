//! Random draws from libnd4j's generator.
