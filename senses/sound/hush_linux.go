//go:build cgo

package sound

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>

static void ignore(void) {}

static void silence(const char *setter) {
	void (*set)(void (*)(void)) = dlsym(RTLD_DEFAULT, setter);
	if (set) set(ignore);
}

static void hush(void) {
	silence("snd_lib_error_set_handler");
	silence("jack_set_error_function");
	silence("jack_set_info_function");
}
*/
import "C"

// hush keeps ALSA and JACK from complaining on stderr of each device that they probe in vain,
// which would bury the last words of a crash. Their setters are looked up, since PortAudio may have neither.
func hush() { C.hush() }
