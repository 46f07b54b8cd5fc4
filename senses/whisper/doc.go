// Package whisper turns up to 30 seconds of speech into timed text, with any of OpenAI's
// Whisper models or a fine-tune, from a folder as a model hub has it. The first Open writes
// 8-bit ONNX graphs beside the weights.
//
// Short speech is read with a part of the encoder's window, and again with all of it if the
// result looks wrong. Sound in which the model finds no speech gives an empty result. That is
// a second line of defence: pass only what a voice detector has let through.
package whisper
