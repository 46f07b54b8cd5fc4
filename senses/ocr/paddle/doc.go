// Package paddle reads text with PP-OCR's two models: one marks where lines are, and the other spells each out.
package paddle
