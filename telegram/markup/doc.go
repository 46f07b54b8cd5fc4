// Package markup turns text into messages that Telegram accepts.
//
// Any input, however malformed or long, becomes parts that each fit one message, in order, with none of its words lost. No part is
// empty or blank; a text with nothing to show gives no part. As a text grows at its end, only its last two parts change, unless what is
// added changes what the earlier Markdown means, as a link's definition does. When marks close, the last part may go again.
package markup
