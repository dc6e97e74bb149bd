"""Loading a checkpoint, and running it in PyTorch or ONNX Runtime."""
