// Package daemon owns oa's state and wires its features together.
//
// One daemon serves one home. It takes nothing from its own environment: each
// request brings its client's folder, variables and flags. While nothing
// happens it runs no timer but the one that ends it.
package daemon
