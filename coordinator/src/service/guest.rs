//! Closes a connection that does not soon show the token, so that strangers hold nothing for long.

use std::io::{self, IoSlice};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll};
use std::{pin::Pin, time::Duration};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};
use tonic::Request;
use tonic::transport::server::{Connected, TlsConnectInfo};

pub struct Guest {
    stream: TcpStream,
    admitted: Admitted,
    deadline: Pin<Box<Sleep>>,
}

#[derive(Clone, Default)]
pub struct Admitted(Arc<AtomicBool>);

/// Lets the request's connection stay.
pub fn admit(request: &Request<()>) {
    if let Some(connection) = request.extensions().get::<TlsConnectInfo<Admitted>>() {
        connection.get_ref().0.store(true, Relaxed);
    }
}

impl Guest {
    pub fn new(stream: TcpStream, time: Duration) -> Self {
        Self {
            stream,
            admitted: Admitted::default(),
            deadline: Box::pin(sleep(time)),
        }
    }

    /// The stream, while the guest's time has not run out.
    fn stream(&mut self, context: &mut Context) -> io::Result<Pin<&mut TcpStream>> {
        if !self.admitted.0.load(Relaxed) && self.deadline.as_mut().poll(context).is_ready() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        Ok(Pin::new(&mut self.stream))
    }
}

impl Connected for Guest {
    type ConnectInfo = Admitted;

    fn connect_info(&self) -> Admitted {
        self.admitted.clone()
    }
}

impl AsyncRead for Guest {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Guest {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream(context)?.poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.stream(context)?.poll_write_vectored(context, slices)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream(context)?.poll_shutdown(context)
    }
}
