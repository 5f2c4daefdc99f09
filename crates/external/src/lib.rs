//! Users' own programs as models.
