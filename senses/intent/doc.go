// Package intent tells a spoken order from words that are meant for the model. It uses no language model.
//
// Its input is the recogniser's text for one whole utterance, with the capitals, the punctuation
// and the usual mishearings. An order counts only as the whole utterance: "stop" is one, and
// "stop the server" is not. [Parse] finds orders, and [Answer] the reply to an approval.
//
// Two orders read like ordinary requests, and only what they name can tell. A [Replace] is an order if
// [Swap] finds its text in the input line, and a [Switch] if [Project] finds its project. If not,
// the caller takes the utterance as words.
package intent
