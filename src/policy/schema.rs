//! The JSON Schema of the policy file, generated from the types. Editors use it, and so does our own validation.

use std::sync::LazyLock;

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value as Json, json};

use super::{Policy, Profile};

pub fn schema() -> &'static Json {
    static SCHEMA: LazyLock<Json> = LazyLock::new(|| {
        let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        let generator = settings.with_transform(RecursiveTransform(as_typed_in_a_file)).into_generator();
        let mut schema = generator.into_root_schema_for::<Policy>().to_value();
        let checks = &mut schema["properties"]["checks"];
        let severity = std::mem::replace(&mut checks["additionalProperties"], Json::Bool(false));
        let ids = Policy::builtin(Profile::Flat).checks.into_keys();
        checks["properties"] = ids.map(|id| (id, severity.clone())).collect::<Map<_, _>>().into();
        schema
    });
    &SCHEMA
}

/// In a file every key is optional, no other key is allowed, and a list of one text needs no brackets.
fn as_typed_in_a_file(schema: &mut Schema) {
    schema.remove("required");
    schema.remove("default");
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    }
    if schema.get("items").is_some_and(|items| items["type"] == "string") {
        schema.insert("type".into(), json!(["array", "string"]));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_committed_schema_is_current() {
        let committed: serde_json::Value = serde_json::from_str(include_str!("../../docs/policy.schema.json")).unwrap();
        assert!(&committed == super::schema(), "run `signoff-gate policy schema > docs/policy.schema.json`");
    }
}
