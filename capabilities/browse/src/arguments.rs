//! Arguments that only some actions of a tool take.

use genxevo_sdk::prelude::*;

/// An argument that this action cannot do without.
pub fn required<T>(argument: Option<T>, name: &str, action: impl Serialize) -> Result<T, Fault> {
    argument.ok_or_else(|| {
        Fault::missing(format!("The action {} needs `{name}`.", json!(action)))
            .remedy(format!("Call the tool again with `{name}`."))
    })
}

/// Refuses an argument that the action would ignore, since the caller expects something of it.
pub fn refuse_unused<'a>(
    given: impl IntoIterator<Item = (&'a str, bool)>,
    action: impl Serialize,
) -> Result<(), Fault> {
    match given.into_iter().find(|(_, is_given)| *is_given) {
        Some((name, _)) => Err(Fault::invalid(format!("`{name}` has no meaning with {}.", json!(action)))
            .remedy(format!("Leave `{name}` out, or choose another action."))),
        None => Ok(()),
    }
}

/// Arguments or data without the fields that say nothing.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
