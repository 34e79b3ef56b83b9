//! Getting things back out of the logs.
