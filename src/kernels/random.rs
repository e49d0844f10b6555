//! libnd4j's random stream.
