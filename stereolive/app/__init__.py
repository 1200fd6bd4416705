"""The window. The only package that imports Qt; `preflight` alone works without it."""
