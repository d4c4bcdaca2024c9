"""Code that runs inside a sandbox. It may use only the standard library and NumPy."""
