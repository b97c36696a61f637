"""Running ONNX networks, and getting the ones that are not in the package."""
