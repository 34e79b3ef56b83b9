//! The drafting model and the alert webhook.
