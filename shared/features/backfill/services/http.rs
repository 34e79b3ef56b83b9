//! One JSON POST, bounded in time and size, that follows no redirect.

use std::time::Duration;

pub(crate) struct Post<'a> {
    pub url: &'a str,
    pub bearer: Option<&'a str>,
    pub body: &'a serde_json::Value,
    pub timeout: Duration,
}

pub(crate) struct Reply {
    pub status: u16,
    pub retry_after: Option<String>,
    pub body: String,
}

impl Reply {
    pub(crate) fn succeeded(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

/// The host of a URL, in lower case and without its port.
pub(crate) fn host_of(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    split_port(authority.rsplit('@').next().unwrap_or_default()).0.to_ascii_lowercase()
}

/// `host:port` in two. An IPv6 host has a port only when it is in brackets.
pub(crate) fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if host.ends_with(']') || !host.contains(':') => (host, Some(port)),
        _ => (authority, None),
    }
}

impl Post<'_> {
    /// The reply, whatever its status, or why there was none.
    #[cfg(feature = "http")]
    pub(crate) fn send(&self) -> Result<Reply, String> {
        const MAX_REPLY_BYTES: u64 = 1 << 20;
        let explain = |error| self.explain(&error);
        let mut request = self.agent().post(self.url).content_type("application/json");
        if let Some(key) = self.bearer {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(self.body.to_string()).map_err(explain)?;
        let retry_after = response.headers().get("retry-after");
        let retry_after = retry_after.and_then(|value| Some(value.to_str().ok()?.to_owned()));
        let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        let body = String::from_utf8_lossy(&body.map_err(explain)?).into_owned();
        Ok(Reply { status: response.status().as_u16(), retry_after, body })
    }

    #[cfg(not(feature = "http"))]
    pub(crate) fn send(&self) -> Result<Reply, String> {
        let _ = (self.url, self.bearer, self.body, self.timeout);
        Err("this wrapup was built without the `http` feature".to_owned())
    }

    #[cfg(feature = "http")]
    fn agent(&self) -> ureq::Agent {
        #[allow(deprecated, reason = "the other provider is a far larger C build")]
        let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
        let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        let host = host_of(self.url);
        let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
        // A proxy would take text for a local model off the machine.
        let local = host == "localhost" || address.is_ok_and(|address| address.is_loopback());
        ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(if local { None } else { ureq::Proxy::try_from_env() })
            .timeout_global(Some(self.timeout))
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(format!("wrapup/{}", crate::VERSION))
            .build()
            .new_agent()
    }

    /// ureq's own messages may quote the URL.
    #[cfg(feature = "http")]
    fn explain(&self, error: &ureq::Error) -> String {
        use ureq::Error;
        match error {
            Error::Timeout(_) => format!("no answer within {} s", self.timeout.as_secs()),
            Error::Io(error) => format!("the connection failed ({error})"),
            Error::HostNotFound => "its host was not found".to_owned(),
            Error::BadUri(_) | Error::Http(_) => "its address is not an HTTP URL".to_owned(),
            Error::BodyExceedsLimit(_) => "its reply is larger than 1 MiB".to_owned(),
            Error::Rustls(error) => format!("TLS failed ({error})"),
            Error::Protocol(_) => "its reply is not HTTP".to_owned(),
            _ => "the connection failed".to_owned(),
        }
    }
}
