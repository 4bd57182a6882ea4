//! Taking one edit out of a file that other repairs have edited since.

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// `now` without the change from `before` to `after`, or `None` if a line of that change has changed again.
///
/// With `keep_insertions`, lines that the edit only added stay, since a later edit may rely on its import.
pub fn undo(before: &[u8], after: &[u8], now: &[u8], keep_insertions: bool) -> Option<Vec<u8>> {
    if after == now {
        return Some(before.to_vec());
    }
    let [before, after, now] =
        [before, after, now].map(|it| it.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let mut places = vec![None; after.len()];
    for operation in capture_diff_slices(Algorithm::Myers, &after, &now) {
        if operation.tag() == DiffTag::Equal {
            operation
                .old_range()
                .zip(operation.new_range())
                .for_each(|(line, place)| places[line] = Some(place));
        }
    }
    let mut lines = now;
    for operation in capture_diff_slices(Algorithm::Myers, &before, &after).iter().rev() {
        let (tag, old, new) = operation.as_tag_tuple();
        if tag == DiffTag::Equal || tag == DiffTag::Insert && keep_insertions {
            continue;
        }
        let start = (*places.get(new.start)?)?;
        if !new.clone().zip(start..).all(|(line, place)| places[line] == Some(place)) {
            return None;
        }
        lines.splice(start..start + new.len(), before[old].iter().copied());
    }
    Some(lines.concat())
}

#[cfg(test)]
mod tests {
    use super::undo;

    #[test]
    fn a_later_edit_of_the_next_line_stays() {
        let reverted = undo(b"a = 1\r\nb = 1\r\n", b"a = 2\r\nb = 1\r\n", b"a = 2\r\nb = 2\r\n", true);
        assert_eq!(reverted.unwrap(), b"a = 1\r\nb = 2\r\n");
    }

    #[test]
    fn an_import_stays_while_another_edit_may_need_it() {
        let (before, after, now) =
            (b"x\na = 1\nb = 1\n", b"import\nx\na = 2\nb = 1\n", b"import\nx\na = 2\nb = 2\n");
        assert_eq!(undo(before, after, now, true).unwrap(), b"import\nx\na = 1\nb = 2\n");
        assert_eq!(undo(before, after, now, false).unwrap(), b"x\na = 1\nb = 2\n");
    }

    #[test]
    fn a_line_that_changed_again_is_not_overwritten() {
        assert_eq!(undo(b"a = 1\n", b"a = 2\n", b"a = 3\n", false), None);
    }
}
