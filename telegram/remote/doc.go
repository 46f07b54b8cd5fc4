// Package remote is the admin's remote control: buttons, approval cards, and word of what happens at the desk.
//
// A message's buttons are stored in the same commit as the message. They count once, in their own chat, and only for the
// admin's numeric id. A press that is handled again after a crash means what it meant before, and no other press does.
package remote
