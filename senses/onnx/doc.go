// Package onnx writes ONNX models from safetensors weights. A model's weights go to a file
// of their own as they come, so a model may be larger than memory, and than protobuf's 2 GB.
package onnx
