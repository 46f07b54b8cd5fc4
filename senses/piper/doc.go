// Package piper turns a clause into sound with a Piper voice: espeak-ng gives the
// phonemes, and the voice's model the samples. espeak-ng is under the GPL, so it
// runs as a program of its own. Only Open needs cgo.
package piper
