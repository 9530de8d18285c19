"""Tables in, figures out; no inference."""
