//! Screenshots at a size that MCP clients accept.

use std::io::Cursor;

use image::{ImageFormat, ImageReader};

use super::SealedEvidence;
use crate::{limits::IMAGE_SIDE, state::StateDir};

/// The evidence's PNG, if it is one, scaled down when a side is too long. The saved file stays as it is.
pub(super) fn for_client(state: &StateDir, evidence: &SealedEvidence) -> Option<Vec<u8>> {
    let path = evidence.artifact_path.as_deref().filter(|path| path.ends_with(".png"))?;
    let png = state.read_artifact(path).ok()??;
    let reader = || ImageReader::with_format(Cursor::new(&png), ImageFormat::Png);
    let (width, height) = reader().into_dimensions().ok()?;
    if width.max(height) <= IMAGE_SIDE {
        return Some(png);
    }
    let mut scaled = Cursor::new(Vec::new());
    reader().decode().ok()?.thumbnail(IMAGE_SIDE, IMAGE_SIDE).write_to(&mut scaled, ImageFormat::Png).ok()?;
    Some(scaled.into_inner())
}
