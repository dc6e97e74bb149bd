"""Tensors in, tensors out. Nothing here knows a Doc."""
