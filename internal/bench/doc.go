// Bench measures a built oa from outside, as a user would run it, and prints each
// figure beside its target. scripts/bench builds both and runs it. It exits with 1
// when a target is unmet or a part could not be measured.
//
// Each part has an empty home and its own daemon, and looks for no running server.
// The scripted parts talk to an instant server on loopback, in a git repository of
// 10,000 files of 1 KB. The real parts use the model that oa picks for this machine,
// from the user's cache; OA_MODEL and the like choose another. The model is installed
// and loaded before any clock starts. Homes and projects are made in TMPDIR, so keep
// that on the disk that is to be measured.
//
// # start
//
// The median of 50 runs of `oa --version`, from fork to exit. Then a scripted task
// reads, edits and runs commands in the large repository, and the daemon is left alone
// for 5 seconds. Its private memory is Private_Clean plus Private_Dirty of
// smaps_rollup, and its share of a core is its user and system time over the next 30
// seconds, to the nearest 10 ms. The idle figures need Linux.
//
// # prompt
//
// The size of the first request's whole JSON body, less the task, which names no
// file. The server describes a model of each tier, and oa picks the tier by itself.
// For opencode it is the first request with tools; the one for a title is left out.
//
// # rounds
//
// A round lasts from the moment the server has its answer ready until it has the whole
// next request. So it holds reading the stream, the gate, the synced records, the tool
// and sending. The window is wide enough that nothing is compacted, and a run counts
// only if each call had its effect. A round reads a file not read before; an edit
// follows a read of its file, which is not counted. Round 50 is the median of rounds
// 41 to 60, and round 500 that of 491 to 510. The cost of sending is the same interval
// for a plain client that posts ready-made bodies of the same sizes.
//
// opencode makes the same calls with its own tools, to the same kind of server, in a
// repository like oa's, with its defaults (snapshots included) except that updates,
// model lists, plugins, language servers, formatters and sharing are off. Its proxy is
// a loopback server that refuses everything, and any request to that fails the part.
//
// # cache
//
// A scripted conversation of three turns and 50 tool rounds, in which each request must
// have the tools of the one before and begin with its messages, byte for byte. Then
// five turns of about the same size on the real engine, with its own prompt times, and
// a sixth after a restart, which reads the whole history cold. Prompt time follows the
// new tokens if the fifth turn takes at most twice the second and half the cold one.
//
// # recall
//
// One project has 100,000 messages in 500 conversations, each with an archived output.
// A quarter are tool results of up to 100 lines. The text is drawn with a fixed seed from
// the Go toolchain's comments and code, and one exchange in eight is Chinese, from a
// vocabulary of 50 words. The first search indexes it all, and is reported by itself.
// Then each kind of query is the median of 21 runs of `oa recall --json`, from fork to
// exit, against the running daemon. A run counts only if its first hit quotes the word.
//
// # keys
//
// Twenty scripted turns make a conversation of 100,000 lines of Markdown: headings,
// lists, tables and code. `oa --continue` opens it on a pseudo-terminal of 120 by 40.
// A key's time runs from writing it there until oa's output holds the character, which
// is a new one each time; a terminal's own drawing is not counted. 300 keys are typed
// 30 to 70 ms apart while nothing happens, and 300 while an answer of the same kind
// streams at up to 200 pieces a second. The target is held against the 95th percentile.
// A jump is Ctrl+Home or Ctrl+End, and a resize goes between 120 and 60 columns; each
// lasts until a mark in the line at that end of the transcript is drawn.
//
// # speech
//
// OA_CORPUS names a folder with speech/transcripts.tsv and noise/transcripts.tsv, whose
// columns are file, seconds, language and text. The speech is that in librispeech/ and
// fleurs/. oa-senses and faster-whisper take each clip in turn, with the same Whisper base
// weights in 8 bits, two threads, greedy decoding and the language given. Both keep their
// temperature fallback, with one sample a step. faster-whisper is installed with pip into
// oa's cache, and has its defaults otherwise, so it runs no voice detector.
//
// Word errors and noise go the way of `oa transcribe`, detector included; for noise the
// language is detected. The same normaliser serves both: it drops case and punctuation, and
// in English spells out numbers, titles and contractions. Errors are summed over the clips.
// Speed is the median for the LibriSpeech clips of up to 5 seconds, from samples in memory
// to text, with the model loaded and no detector. oa's time includes the pipe to oa-senses.
//
// # listening
//
// OA_CORPUS is a folder with speech, noise and wakeword, each listed by a transcripts.tsv.
// Clips are joined with 5 seconds of silence and go through `oa listen --input`, with the
// default settings but no follow-up window, so the figures do not depend on the machine's
// speed. --only chooses among the steps below, and --every N takes every Nth clip. Every
// fourth, from the first, was looked at while the rules were written, and so were the
// missed wake phrases of one whole run.
//
// requests: oa says 20 model-written requests. The delay runs from the last 10 ms within
// 25 dB of the loud ones to the final event, in audio time. Live, recognition adds what it
// takes beyond 0.2 seconds.
//
// quiet: the user and system time of oa and its children over 30 seconds of hiss at
// -60 dB, through a private PulseAudio. A request that follows must be heard.
//
// noise: the clips that give a final text, with no wake phrase.
//
// pauses: a second of silence goes into each English clip, in a quiet stretch of 50 ms or
// more that is drawn with --seed. The clips have no word times, so this favours the
// speaker's own pauses and may fall inside a word. A clip with no such stretch is left out.
//
// wake: each recording of "computer" and "jarvis" with that as the phrase, and again with
// the noise clips in turn mixed in, 10 dB down over the loud parts of both.
//
// false-wakes: for each of the two phrases, all other keywords, the speech and the noise.
//
// # talking
//
// The daemon listens in auto mode, with its defaults but for the chimes, which are off. The
// listening part's requests, less those that are spoken orders, are played into a private
// PulseAudio. The delay runs from the last sample above -40 dB at the microphone to the first
// at the speaker, read from recordings of both. --only chooses scripted or real.
//
// scripted: a model on loopback answers at once, with five sentences in turn. The usual chain
// gets each request right after oa, at a microphone of its own: Silero, a pause of 500 ms,
// faster-whisper as in the speech part and told the language, and piper-tts with the same
// voice and the same answers, between streams that stay open with 20 ms of buffer.
//
// real: questions for a capital go to the real model. Cold is a first one that is asked as soon
// as /listen returns, with no engine running; the model's file is in the page cache.
//
// # names
//
// 20 files of code, a quarter of them with their folder, and 30 declared identifiers of two
// words or more are drawn with --seed from --repository, by default goldmark as Go has
// fetched it. An identifier is left out if the code also has it in another case or with other
// underscores, since speech cannot tell which is meant. Each is split into its words, with
// "dot" and "slash" and with letters for a word that has no vowel, and put in one of 22
// model-written sentences. `oa say` speaks them, a little differently each run, and
// `oa listen --input` hears them in a copy of the repository. A name must come out exactly.
// "Without the bias" resolves what `oa listen --no-names` heard. Thirty model-written plain
// requests, and the LibriSpeech clips if OA_CORPUS is set, show what is changed that should
// not be. The resolver was tuned on these sentences and on other repositories, and then on
// the misses of the default draw, so take another --seed or --repository for a held-out figure.
//
// # tasks
//
// Ten files to create, ten edits in a named file (four in files of about 200 lines)
// and five bugs to find from a failing test, each tried once in a repository of its
// own. A program judges the result by its behaviour where it has one. An edit must also
// leave every other line and file as it was, and a repair must leave the tests so. The
// tasks are model-written, without sight of oa's prompts. They are held out: tuning
// on them would void the figures.
//
// # tools
//
// Eight questions about a small repository that tools beyond the core answer best. They
// are asked with the core declared and the rest behind explore_tools, with all declared,
// and with oa's defaults, each in at most four requests and a time limit. An answer is
// right if the turn completes and its reply holds the facts and none of the wrong ones.
//
// # speaking
//
// `oa say --out` makes 50 plain sentences, model-written and not tuned on, with the default
// voice. `oa transcribe` reads them back with Whisper small, told that they are English. The
// voice varies a little from run to run. Times are read from a recording of a private
// PulseAudio's speaker, which lags by about 10 ms. Five runs of `oa say` each get five
// sentences on stdin, a second apart: the first is timed from the program's start, and the
// others from when they are written. A sixth is interrupted half a second after it begins.
//
// # echo
//
// A conversation through package senses, on a private PulseAudio whose microphone hears its
// speaker about 100 ms late and 7 dB down, with 0.4 s of reverberation. The room is linear and
// has no noise. --only takes the steps, and --generating keeps the real model writing meanwhile.
// Lost sound is the time that the microphone was open, less the length of what was read.
//
// own: answers of five sentences, each after a chime, for --talk-time. Every fourth is made of
// orders. An answer was held or had gaps if the speaker took 100 ms more than its sound lasts.
//
// voices: each LibriSpeech clip of up to 5 s, as loud as the echo or --louder, one to two seconds into a
// sentence with no pauses, and then again while oa is silent. The time runs from the clip's first
// 10 ms within 10 dB of its level, at the microphone, to the start of 250 ms of silence at the
// speaker. The thresholds were chosen with the clips of --every 6 in sight.
//
// first-sound: ten sentences, from the call to the speaker. quiet: as in listening.
//
// # screens
//
// Each instruction of the ScreenSpot pictures in OA_CORPUS goes to `oa tool vision` with the action
// point, once with each OCR engine. The vision server is one on loopback that has no model. A target
// is hit if the first point lies in its box, sure or not. The matcher was tuned on the pictures at
// even places, from 0, in the order of their names; the others are held out. The time is that of
// the whole command for each picture's first target, after a call on a blank picture.
//
// # browser
//
// The pages and steps of browser/specimen, done by oa from plain words and by @playwright/mcp
// from references, in the same Chromium. docs/web-performance.md says what is counted.
//
// # telegram
//
// The bridge between telegram/telegramtest and a scripted model, both on loopback. --only takes
// the steps markup, quiet, rested, strangers, busy and idle. docs/telegram-performance.md says
// what is counted.
//
// # schedules
//
// The telegram part's bridge is on, and 1,000 daily jobs in five zones wait, none due for two
// hours. --only takes the steps. A job's lateness runs from its due time until the scripted model
// has the whole request of its run, and the part fails if a job runs twice or not at all.
//
// lateness: 20 jobs, 4 seconds apart, so that the daemon rests between them.
//
// killed: five times, a job is set 5 seconds ahead, the daemon gets SIGKILL, and `oa sessions`
// starts another.
//
// idle: the telegram part's step of that name, with the jobs waiting.
package main
