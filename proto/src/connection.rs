//! A client's connection: TLS with the one trusted certificate, and the token on every call.

use crate::coordinator_client::CoordinatorClient;
use crate::{Access, Bytes, CHUNK, FetchRequest, SERVER_NAME};
use std::{error::Error, io, time::Duration};
use tonic::metadata::{Ascii, MetadataValue};
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const PING_INTERVAL: Duration = Duration::from_secs(5);
const PING_TIME: Duration = Duration::from_secs(20);

pub type Client = CoordinatorClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone)]
pub struct Bearer(MetadataValue<Ascii>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request
            .metadata_mut()
            .insert("authorization", self.0.clone());
        Ok(request)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error("the access file's {0} is malformed")]
    Malformed(&'static str),
    #[error("the server at {address} does not have the access file's certificate: {cause}")]
    Untrusted { address: String, cause: String },
    #[error("no coordinator answers at {address}: {cause}")]
    Unreachable { address: String, cause: String },
}

impl Access {
    pub async fn connect(&self) -> Result<Client, ConnectError> {
        let mut bearer = MetadataValue::try_from(format!("Bearer {}", self.token))
            .map_err(|_| ConnectError::Malformed("token"))?;
        bearer.set_sensitive(true);
        let channel = self.channel().await?;
        let client = CoordinatorClient::with_interceptor(channel, Bearer(bearer));
        // The status of a large cluster is one message.
        Ok(client.max_decoding_message_size(256 * CHUNK))
    }

    /// A connection that has checked the certificate, and sends no token.
    pub async fn channel(&self) -> Result<Channel, ConnectError> {
        let tls = ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(&self.certificate))
            .domain_name(SERVER_NAME)
            .timeout(CONNECT_TIME);
        let endpoint = Endpoint::from_shared(format!("https://{}", self.address))
            .map_err(|_| ConnectError::Malformed("address"))?
            .tls_config(tls)
            .map_err(|_| ConnectError::Malformed("certificate"))?
            .connect_timeout(CONNECT_TIME)
            .http2_keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIME);
        endpoint.connect().await.map_err(|error| self.why(&error))
    }

    fn why(&self, error: &(dyn Error + 'static)) -> ConnectError {
        let causes = || std::iter::successors(Some(error), |&error| error.source());
        let address = self.address.clone();
        let cause = causes().last().unwrap_or(error).to_string();
        // That is how tokio-rustls passes on a failed handshake.
        let refused = |error: &io::Error| error.kind() == io::ErrorKind::InvalidData;
        if causes().filter_map(|e| e.downcast_ref()).any(refused) {
            ConnectError::Untrusted { address, cause }
        } else {
            ConnectError::Unreachable { address, cause }
        }
    }
}

/// Appends to `bytes` the rest of what is stored under `hash`. After an error, a second call with
/// the same `bytes` goes on where the first broke off.
pub async fn fetch(client: &mut Client, hash: &Bytes, bytes: &mut Vec<u8>) -> Result<(), Status> {
    let request = FetchRequest {
        hash: hash.clone(),
        skip: bytes.len().div_ceil(CHUNK) as u32,
    };
    let mut chunks = client.fetch(request).await?.into_inner();
    while let Some(chunk) = chunks.message().await? {
        bytes.extend_from_slice(&chunk.data);
    }
    Ok(())
}
