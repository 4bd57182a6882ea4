//! Selenium's locators, and the ways in which a caller names an element.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// One of Selenium's eight strategies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum By {
    Id,
    Name,
    Css,
    Xpath,
    ClassName,
    TagName,
    LinkText,
    PartialLinkText,
}

impl By {
    pub const ALL: [Self; 8] = [
        Self::Id,
        Self::Name,
        Self::Css,
        Self::Xpath,
        Self::ClassName,
        Self::TagName,
        Self::LinkText,
        Self::PartialLinkText,
    ];

    /// Selenium's own string, such as `css selector`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::Name => "name",
            Self::Css => "css selector",
            Self::Xpath => "xpath",
            Self::ClassName => "class name",
            Self::TagName => "tag name",
            Self::LinkText => "link text",
            Self::PartialLinkText => "partial link text",
        }
    }

    /// The attribute of Python's `By`, such as `CSS_SELECTOR`.
    pub fn constant(self) -> String {
        self.as_str().replace(' ', "_").to_uppercase()
    }

    /// Understands `css selector`, `css`, `CSS_SELECTOR` and `By.CSS_SELECTOR` alike.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase().replace('_', " ");
        match text.strip_prefix("by.").unwrap_or(&text) {
            "css" => Some(Self::Css),
            name => Self::ALL.into_iter().find(|by| by.as_str() == name),
        }
    }
}

impl Serialize for By {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for By {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| {
            let known = Self::ALL.map(Self::as_str).join(", ");
            de::Error::custom(format!("{text:?} is not a locator strategy; use one of {known}"))
        })
    }
}

impl JsonSchema for By {
    fn schema_name() -> Cow<'static, str> {
        "By".into()
    }

    // Not an enum: the other spellings must pass validation too.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": ["id", "css selector", "xpath"]})
    }
}

/// How a test finds an element.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Locator {
    pub by: By,
    pub value: String,
    /// The frames and shadow hosts on the way, outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<Locator>,
}

impl Locator {
    pub fn new(by: By, value: impl Into<String>) -> Self {
        Self { by, value: value.into(), within: Vec::new() }
    }

    /// Compares strategy and value, whatever the frame.
    pub fn same_selector(&self, other: &Self) -> bool {
        self.by == other.by && self.value == other.value
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "(By.{}, {})", self.by.constant(), serde_json::json!(self.value))
    }
}

impl JsonSchema for Locator {
    fn schema_name() -> Cow<'static, str> {
        "Locator".into()
    }

    // Written out because the type is recursive and MCP clients take no `$ref`.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "by": By::json_schema(generator),
                "value": {"type": "string"},
                "within": {
                    "type": "array",
                    "items": {"type": "object"},
                    "description": "Locators of enclosing frames and shadow hosts",
                },
            },
            "required": ["by", "value"],
        })
    }
}

/// One element: a locator, or a ref from a snapshot.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Target {
    Ref {
        #[serde(rename = "ref")]
        reference: String,
    },
    Locator(Locator),
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Fields {
            #[serde(rename = "ref")]
            reference: Option<String>,
            by: Option<By>,
            value: Option<String>,
            #[serde(default)]
            within: Vec<Locator>,
        }
        match Fields::deserialize(deserializer)? {
            Fields { reference: Some(reference), by: None, value: None, .. } => Ok(Self::Ref { reference }),
            Fields { reference: None, by: Some(by), value: Some(value), within } => {
                Ok(Self::Locator(Locator { by, value, within }))
            }
            _ => Err(de::Error::custom("a target is either {by, value} or {ref}")),
        }
    }
}

impl JsonSchema for Target {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "description": "A locator {by, value} or a snapshot's {ref}",
            "properties": {
                "by": {"type": "string"},
                "value": {"type": "string"},
                "within": {"type": "array", "items": {"type": "object"}},
                "ref": {"type": "string"},
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn every_spelling_of_a_strategy_is_understood() {
        for text in ["css selector", "css", "CSS_SELECTOR", "By.CSS_SELECTOR"] {
            assert_eq!(By::parse(text), Some(By::Css), "{text}");
        }
        assert_eq!(By::parse("By.PARTIAL_LINK_TEXT"), Some(By::PartialLinkText));
        assert_eq!(By::parse("label"), None);
    }

    #[test]
    fn a_target_is_a_locator_or_a_ref_and_never_both() {
        assert_eq!(
            from_value::<Target>(json!({"ref": "e1"})).unwrap(),
            Target::Ref { reference: "e1".into() }
        );
        assert!(from_value::<Target>(json!({"ref": "e1", "by": "id", "value": "a"})).is_err());
        assert!(from_value::<Target>(json!({"by": "id"})).is_err());
    }
}
