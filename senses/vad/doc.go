// Package vad tells speech from other sound, a frame at a time, with Silero's detector (version 5 or 6).
package vad

// Frame is the number of 16 kHz samples that are judged at a time: 32 ms.
const Frame = 512
