//! Installing, and checking an install.
