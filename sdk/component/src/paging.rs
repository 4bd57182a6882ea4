//! Splitting a long list over several replies.

use genxevo_wire::Fault;
use serde::Serialize;

/// The bytes of `data` and evidence that leave room for the envelope within the 20 KB of a reply.
pub const REPLY_BUDGET: usize = 14_000;

/// One reply's share of a list.
#[derive(Debug)]
pub struct Slice<T> {
    pub items: Vec<T>,
    /// Belongs in `data.nextCursor`; absent on the last slice.
    pub next_cursor: Option<String>,
}

/// The index at which a cursor resumes.
pub fn offset(cursor: Option<&str>) -> Result<usize, Fault> {
    cursor.map_or(Ok(0), |cursor| {
        cursor.parse().map_err(|_| {
            Fault::invalid("The cursor is not one that this tool gave.")
                .remedy("Pass data.nextCursor of the previous reply, or leave cursor out to start again.")
        })
    })
}

/// Takes items from `cursor` on while their JSON fits in `budget` bytes, and always at least one.
///
/// ```
/// let slice = genxevo_sdk::paging::slice(["one", "two", "three"], None, 12)?;
/// assert_eq!(slice.items, ["one", "two"]);
/// assert_eq!(slice.next_cursor.as_deref(), Some("2"));
/// # Ok::<(), genxevo_sdk::Fault>(())
/// ```
pub fn slice<T: Serialize>(
    items: impl IntoIterator<Item = T>,
    cursor: Option<&str>,
    budget: usize,
) -> Result<Slice<T>, Fault> {
    let start = offset(cursor)?;
    let (mut taken, mut used) = (Vec::new(), 0);
    for item in items.into_iter().skip(start) {
        used += serde_json::to_string(&item).map_err(Fault::internal)?.len() + 1;
        if used > budget && !taken.is_empty() {
            return Ok(Slice { next_cursor: Some((start + taken.len()).to_string()), items: taken });
        }
        taken.push(item);
    }
    Ok(Slice { items: taken, next_cursor: None })
}
