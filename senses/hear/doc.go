// Package hear turns a stream of audio into the turns of someone who speaks to oa.
//
// Every decision is made on the audio's own clock, so the same audio gives the same
// turns at the same times however fast it arrives and however slow the recogniser is.
// Only partial results depend on the machine, and only with a live source.
//
// A turn's events are Speech, then any of partial Heard, Waiting and Speech again, then
// a final Heard or Dropped. With a wake phrase, speech that is not addressed to oa
// causes no event at all.
package hear
