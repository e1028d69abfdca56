//! The GitHub stand-in and the demo.
