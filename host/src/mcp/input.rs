//! Standard input that tells when it has ended, so that a long call cannot keep browsers alive after it.

use std::{
    io,
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::io::{AsyncRead, ReadBuf, Stdin};
use tokio_util::sync::CancellationToken;

/// Enough for the replies to requests that were piped in all at once.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Input {
    stdin: Stdin,
    ended: CancellationToken,
}

impl Input {
    pub fn new(ended: CancellationToken) -> Self {
        Self { stdin: tokio::io::stdin(), ended }
    }
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let result = ready!(Pin::new(&mut self.stdin).poll_read(context, buffer));
        if room > 0 && buffer.remaining() == room {
            self.ended.cancel();
        }
        Poll::Ready(result)
    }
}

pub(super) async fn grace_after(ended: CancellationToken) {
    ended.cancelled().await;
    tokio::time::sleep(GRACE).await;
}
