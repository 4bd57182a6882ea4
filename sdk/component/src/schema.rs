//! Input schemas in the flat, small form that every MCP client accepts.

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value};

pub(crate) fn flat<A: JsonSchema>() -> Map<String, Value> {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| {
            settings.meta_schema = None;
            settings.inline_subschemas = true;
        })
        .with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    let mut fields = std::mem::take(schema.ensure_object());
    fields.shift_remove("description");
    fields.entry("properties").or_insert_with(|| Map::new().into());
    fields
}

/// An optional argument is one that may be absent, so `null` leaves the schema, as does whatever an
/// agent has no use for.
fn simplify(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else { return };
    if let Some(Value::Array(choices)) = fields.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = choices.as_slice() {
            let only = only.clone();
            fields.shift_remove("anyOf");
            for (key, value) in only {
                fields.entry(key).or_insert(value);
            }
        }
    }
    if let Some(Value::Array(types)) = fields.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = types.as_slice() {
            fields["type"] = only.clone();
        }
    }
    if let Some(Value::Array(values)) = fields.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    let empty =
        |value: &Value| value.is_null() || value == false || value.as_array().is_some_and(Vec::is_empty);
    fields.retain(|key, value| !(key == "title" || key == "format" || key == "default" && empty(value)));
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;

    #[test]
    fn optional_and_nested_arguments_are_flat() {
        #[derive(JsonSchema)]
        #[serde(rename_all = "camelCase")]
        #[allow(dead_code)]
        enum View {
            Console,
            Network,
        }
        #[derive(JsonSchema)]
        #[allow(dead_code)]
        struct Arguments {
            /// What to show
            view: Option<View>,
            title: String,
            locator: Option<Locator>,
        }

        let schema = Value::from(super::flat::<Arguments>());

        let view = json!({"description": "What to show", "type": "string", "enum": ["console", "network"]});
        assert_eq!(schema["properties"]["view"], view);
        assert_eq!(schema["properties"]["title"], json!({"type": "string"}));
        assert_eq!(schema["properties"]["locator"]["type"], "object");
        assert_eq!(schema["required"], json!(["title"]));
        assert!(!schema.to_string().contains('$'));
    }
}
