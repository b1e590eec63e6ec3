"""Python's side of %%python. It needs only the standard library and NumPy."""
