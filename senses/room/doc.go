// Package room lets oa speak and listen at once.
//
// A person's voice holds oa's speech. If their turn has words the speech is over, and
// otherwise it goes on from the start of its clause. What the echo canceller leaves of oa's
// own sound is told from a person by its level, its waveform and last by its words. With
// no canceller, the microphone is closed while oa makes a sound.
package room
