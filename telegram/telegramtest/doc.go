// Package telegramtest is a strict Telegram Bot API server on loopback, for tests and benchmarks.
//
// It is written from Telegram's documentation and shares nothing with the bridge, so that a mistake
// in one is not repeated in the other. It refuses what Telegram refuses, and also what the
// documentation forbids but Telegram forgives. Such a request is a violation, and fails a test that used Run.
//
//	server := telegramtest.Run(t, telegramtest.Config{})
//	ann := telegramtest.Person(1001, "ann")
//	server.Inject(telegramtest.Match{Method: "sendMessage"}, telegramtest.Flood(2))
//	server.Send(ann.Says("hello"))
//	post, err := server.WaitText(t.Context(), ann.ID, "Hello, Ann")
//
// As on Telegram, the bot can write only to chats that have written to it, or that a test has passed to Join.
package telegramtest
