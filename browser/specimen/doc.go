// Package specimen is a set of web sites on loopback, with tasks in plain words, for judging a browser driver.
// No program but the tests and the benchmark links it.
//
// A step is judged by what the page itself reports: the wanted state, reached by real events, with no other
// control touched. A reply is looked at only for what a user must be told, such as a validation message.
//
// A page is a template in pages/, inside one of the sites of layouts/. A control's data-w attribute is the key
// under which static/witness.js reports it. The wording of the steps is model-written.
package specimen
