//! Random data for property tests of what reads YAML.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value as Json;

pub fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

/// Keys are few, so that two maps often share some.
pub fn map() -> impl Strategy<Value = Json> {
    let scalar = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i32>().prop_map(Json::from),
        "[a-z0-9 #:&*'\"\\[{感-]{0,8}".prop_map(Json::from),
    ];
    let value = scalar.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Json::from), map_of(inner)]
    });
    map_of(value)
}

fn map_of(values: impl Strategy<Value = Json>) -> impl Strategy<Value = Json> {
    prop::collection::vec(("[a-d]", values), 0..4).prop_map(Json::from_iter)
}
