// Package sound plays and records through PortAudio.
//
// A Microphone gives 16 kHz mono from any device, and keeps what its reader is too busy
// to take. A Speaker knows how much it has played, and falls silent when it is closed.
// Both wait for a device that is unplugged, and go on when it is back.
//
// Devices, OpenMicrophone and OpenSpeaker need cgo. The rest does not.
package sound
