//! Whether and how a server speculates.
