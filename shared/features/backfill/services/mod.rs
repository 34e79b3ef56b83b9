//! Services reached over HTTP: a drafting model and a chat webhook. Only the user's own config
//! can name one, and no error from here holds a URL, since a webhook's URL is its secret.

mod http;
pub(crate) mod model;
pub(crate) mod webhook;
