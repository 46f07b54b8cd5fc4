// Package talk holds a spoken conversation: it decides what becomes of the words that
// are heard, what is said in return, and what the history keeps when the two collide.
package talk
