// Package ort loads ONNX Runtime and opens models on it, on a GPU where the library
// offers one. The runtime sends no telemetry, and its threads sleep between runs.
package ort
